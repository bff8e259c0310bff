// Wallpaper Engine's media listeners. Each is called when it is registered, and whenever its own part changes.

const [STOPPED, PLAYING, PAUSED] = [0, 1, 2];
window.wallpaperMediaIntegration = { PLAYBACK_STOPPED: STOPPED, PLAYBACK_PLAYING: PLAYING, PLAYBACK_PAUSED: PAUSED };

let receivedAt = 0;
let timer = 0;

/** @type {Record<string, (track: Track) => object>} */
const EVENTS = {
  Status: () => ({ enabled: true }),
  Playback: ({ state }) => ({ state }),
  Properties: ({ title, artist, albumTitle, albumArtist, genres }) => ({
    title,
    artist,
    albumTitle,
    albumArtist,
    genres,
    subTitle: '',
    contentType: 'music',
  }),
  Thumbnail: ({ cover, colors: [primaryColor, secondaryColor, tertiaryColor, textColor, highContrastColor] }) => ({
    thumbnail: `data:image/png;base64,${cover}`,
    primaryColor,
    secondaryColor,
    tertiaryColor,
    textColor,
    highContrastColor,
  }),
  Timeline: ({ state, position, rate, duration }) => {
    const passed = state === PLAYING ? (rate * (performance.now() - receivedAt)) / 1000 : 0;
    return { position: Math.floor(Math.min(position + passed, duration || Infinity)), duration };
  },
};

/** @type {{ kind: string, callback: unknown, lastEvent: string }[]} */
const listeners = [];

/** @param {typeof listeners} some */
function tellChanges(some) {
  const { track } = host.latest;
  if (!track) return;
  for (const listener of some) {
    // Pages take their colours from this event, and would lose the user's before any song has played.
    if (listener.kind === 'Thumbnail' && !track.cover && !listener.lastEvent) continue;
    const event = EVENTS[listener.kind](track);
    const text = JSON.stringify(event);
    if (text !== listener.lastEvent) host.call(listener.callback, null, event);
    listener.lastEvent = text;
  }
}

function update() {
  tellChanges(listeners);
  clearInterval(timer);
  const timelines = listeners.filter((listener) => listener.kind === 'Timeline');
  if (timelines.length > 0 && host.latest.track?.state === PLAYING)
    timer = setInterval(() => tellChanges(timelines), 1000);
}

for (const kind of Object.keys(EVENTS)) {
  window[`wallpaperRegisterMedia${kind}Listener`] = (/** @type {unknown} */ callback) => {
    listeners.push({ kind, callback, lastEvent: '' });
    host.need('nowPlaying');
    setTimeout(update);
  };
}

host.on('track', () => {
  receivedAt = performance.now();
  update();
});
