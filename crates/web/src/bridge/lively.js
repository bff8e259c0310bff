// The functions that a Lively wallpaper defines, and that are called once it has loaded.

const { properties, wantsAudio, wantsTrack, wantsPause } = host.config.lively;
let lastTrack = '';

/** @type {(name: string, ...values: unknown[]) => void} */
const tell = (name, ...values) => host.call(window[name], window, ...values);

/** @type {(control: (typeof properties)[string], value: PropertyValue) => unknown} */
function toLively({ type, folder, files }, value) {
  if (type === 'button') return true;
  if (type === 'folderdropdown') {
    return files.some((name) => name.toLowerCase() === String(value).toLowerCase()) ? `${folder}/${value}` : null;
  }
  if (type !== 'color' || String(value).startsWith('#')) return value;
  const bytes = String(value)
    .split(' ')
    .map((level) => Math.round(255 * Number(level)));
  return `#${bytes.map((byte) => byte.toString(16).padStart(2, '0')).join('')}`;
}

host.on('properties', (values, old) => {
  for (const [key, control] of Object.entries(properties)) {
    const isNews = old ? values[key] !== old[key] : control.type !== 'button';
    if (key in values && isNews) tell('livelyPropertyListener', key, toLively(control, values[key]));
  }
  if (old) return;
  if (wantsTrack) host.need('nowPlaying');
  if (wantsAudio) host.listenToSpectrum((bands) => tell('livelyAudioListener', toOneSpectrum(bands)));
});

/**
 * Spreads the mean of the two channels over all 128 bands.
 * @param {number[]} bands
 */
function toOneSpectrum(bands) {
  return bands.map((_, index) => (bands[index >> 1] + bands[64 + (index >> 1)]) / 2);
}

host.on('track', ({ state, title, artist, albumTitle, albumArtist, genres, cover }) => {
  const song = {
    Title: title,
    Artist: artist,
    AlbumTitle: albumTitle,
    AlbumArtist: albumArtist,
    Thumbnail: cover || null,
  };
  const rest = {
    Genres: genres ? genres.split(',') : [],
    PlaybackType: 'Music',
    Subtitle: '',
    TrackNumber: 0,
    AlbumTrackCount: 0,
  };
  const json = JSON.stringify(state === 0 && title === '' ? null : { ...song, ...rest });
  if (wantsTrack && json !== lastTrack) tell('livelyCurrentTrack', json);
  lastTrack = json;
});
host.on('paused', (isPaused, old) => {
  if (wantsPause && isPaused !== Boolean(old))
    tell('livelyWallpaperPlaybackChanged', JSON.stringify({ IsPaused: isPaused }));
});
host.on('system', (information) => tell('livelySystemInformation', JSON.stringify(information)));
