// The least that a web wallpaper needs from its host, for a plain browser. It shares no code with walld's own bridge.

/* global given */

window.wallpaperRegisterAudioListener = (listener) => {
  if (given.project.general?.supportsaudioprocessing) setInterval(() => listener(Array(128).fill(0)), 1000 / 30);
};
for (const kind of ['Status', 'Properties', 'Thumbnail', 'Playback', 'Timeline']) {
  window[`wallpaperRegisterMedia${kind}Listener`] = () => {};
}
window.wallpaperRequestRandomFileForProperty = () => {};
window.wallpaperMediaIntegration = { PLAYBACK_STOPPED: 0, PLAYBACK_PLAYING: 1, PLAYBACK_PAUSED: 2 };

if (given.info.Arguments?.includes('--system-information')) {
  const names = { NameCpu: '', NameGpu: '', NameNetCard: '', TotalRam: 8192, CurrentGpu3D: 0, CurrentNetDown: 0, CurrentNetUp: 0 };
  const load = () => ({ ...names, CurrentCpu: 20 + 20 * Math.random(), CurrentRamAvail: 4096 });
  setInterval(() => window.livelySystemInformation?.(JSON.stringify(load())), 1000);
}

function giveProperties() {
  const properties = given.project.general?.properties ?? {};
  for (const [key, value] of Object.entries(given.preset)) {
    if (!properties[key] || value === null) continue;
    properties[key].value = properties[key].type === 'file' && value ? `${given.folder}/${value}` : value;
  }
  for (const [key, { type, folder, value }] of Object.entries(given.lively)) {
    if (type !== 'label' && type !== 'button') window.livelyPropertyListener?.(key, folder ? `${folder}/${value}` : value);
  }
  window.wallpaperPropertyListener?.applyUserProperties?.(properties);
}

addEventListener('load', () => setTimeout(giveProperties));
