// walld runs this in Plasma's shell, after a line that defines `command`. It prints the state that results.
//
// Each desktop keeps the name of its earlier plugin among the settings of walld's. That also marks a desktop as one
// that has had walld's, so that it is left alone once the user has chosen another.

const PLUGIN = 'org.walld.wallpaper';
const DEFAULT_PLUGIN = 'org.kde.image';

function read(desktop, plugin, key) {
  desktop.currentConfigGroup = ['Wallpaper', plugin, 'General'];
  return String(desktop.readConfig(key, ''));
}

function write(desktop, key, value) {
  desktop.currentConfigGroup = ['Wallpaper', PLUGIN, 'General'];
  desktop.writeConfig(key, value);
}

function hasPlugin(desktop) {
  return desktop.wallpaperPlugin === PLUGIN;
}

function isNew(desktop) {
  return read(desktop, PLUGIN, 'EarlierPlugin') === '';
}

function adopt(desktop) {
  if (hasPlugin(desktop) && !isNew(desktop)) return;
  write(desktop, 'EarlierImage', read(desktop, DEFAULT_PLUGIN, 'Image'));
  write(desktop, 'EarlierPlugin', hasPlugin(desktop) ? DEFAULT_PLUGIN : desktop.wallpaperPlugin);
  desktop.wallpaperPlugin = PLUGIN;
}

function restore(desktop) {
  if (hasPlugin(desktop)) desktop.wallpaperPlugin = read(desktop, PLUGIN, 'EarlierPlugin') || DEFAULT_PLUGIN;
  if (!isNew(desktop)) write(desktop, 'EarlierPlugin', '');
}

function areaOf(desktop) {
  const { x, y, width, height } = screenGeometry(desktop.screen);
  return [x, y, width, height];
}

const all = desktops();
if (command === 'AdoptAll') all.forEach(adopt);
if (command === 'AdoptNew' && all.some(hasPlugin)) all.filter(isNew).forEach(adopt);
if (command === 'Restore') all.forEach(restore);

// A change reaches only the object that it was made on, until the script has ended.
const shownIds = desktopsForActivity(currentActivity()).map((desktop) => desktop.id);
const opaque = all.filter((desktop) => shownIds.includes(desktop.id) && desktop.screen >= 0 && !hasPlugin(desktop));
print(JSON.stringify({ isSetUp: all.some(hasPlugin), opaque: opaque.map(areaOf) }));
