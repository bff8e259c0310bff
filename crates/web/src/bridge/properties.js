// Wallpaper Engine's `wallpaperPropertyListener`, its random files, and its smaller functions.

/** @type {Record<string, unknown> | undefined} */
let listener;
/** The source text of each `applyUserProperties` that has had all properties. @type {Set<string>} */
const served = new Set();

/** @type {(name: string, ...values: unknown[]) => void} */
const tell = (name, ...values) => host.call(listener?.[name], listener, ...values);

/**
 * Returns a property's entry of `project.json`, with its value.
 * @type {(key: string, value?: PropertyValue) => object}
 */
function entry(key, value) {
  const declared = host.config.properties[key];
  const option = Array.isArray(declared?.options) && declared.options.find((option) => option?.value === value);
  return { ...declared, ...(value !== undefined && { value }), ...(option && { text: option.label }) };
}

/** @param {number} fps */
function tellGeneral(fps) {
  tell('applyGeneralProperties', { fps, language: host.config.language });
}

/** @type {(values: Topics['properties'], old?: Topics['properties']) => void} */
function tellProperties(values, old) {
  const keys = Object.keys(host.config.properties).filter((key) => !old || values[key] !== old[key]);
  const entries = Object.fromEntries(keys.map((key) => [key, entry(key, values[key])]));
  if (!old && host.config.supportsAudio) entries.audioprocessing ??= { type: 'bool', value: true };
  if (!old) served.add(String(listener?.applyUserProperties));
  if (!old || keys.length > 0) tell('applyUserProperties', entries);
}

/** @type {(directories: Topics['directories'], old?: Topics['directories']) => void} */
function tellFiles(directories, old) {
  for (const [key, files] of Object.entries(directories)) {
    if (host.config.properties[key]?.mode?.toLowerCase() !== 'fetchall') continue;
    const before = old?.[key] ?? {};
    const removed = Object.keys(before).filter((path) => !(path in files));
    const changed = Object.keys(files).filter((path) => files[path] !== before[path]);
    if (removed.length > 0) tell('userDirectoryFilesRemoved', key, removed);
    if (changed.length > 0) tell('userDirectoryFilesAddedOrChanged', key, changed);
  }
}

function tellAll() {
  const { fps = 30, properties = {}, directories = {}, paused } = host.latest;
  tellGeneral(fps);
  tellProperties(properties);
  tellFiles(directories);
  if (paused) tell('setPaused', true);
}

host.on('fps', tellGeneral);
host.on('properties', tellProperties);
host.on('directories', tellFiles);
host.on('paused', (isPaused, old) => isPaused === Boolean(old) || tell('setPaused', isPaused));

Object.defineProperty(window, 'wallpaperPropertyListener', {
  configurable: true,
  get: () => listener,
  set(assigned) {
    // A listener that comes after the load has missed everything. Some pages make theirs anew each time it is called.
    const isNew = () => assigned === listener && !served.has(String(assigned?.applyUserProperties));
    if (host.latest.properties) setTimeout(() => isNew() && tellAll());
    listener = assigned;
  },
});

/** The requests that have come before the first list of files. @type {(() => void)[]} */
const earlyRequests = [];
host.on('directories', () => earlyRequests.splice(0).forEach((answer) => setTimeout(answer)));

/** @type {(key: string, callback: Function) => void} */
window.wallpaperRequestRandomFileForProperty = (key, callback) => {
  const answer = () => {
    const paths = Object.keys(host.latest.directories?.[key] ?? {});
    host.call(callback, null, key, paths[Math.floor(Math.random() * paths.length)] ?? '');
  };
  if (host.latest.directories) setTimeout(answer);
  else earlyRequests.push(answer);
};

window.wallpaperGetUtilities = () => ({ isScreensaver: () => false, isWallpaper: () => true });
window.wallpaperOnVideoEnded = () => {};
window.wallpaperRequestTakeScreenshotResponse = () => {};
