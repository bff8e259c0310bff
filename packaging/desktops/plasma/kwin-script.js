// The daemon loads this into KWin, after a line that defines `settings`.
//
// It keeps Plasma's desktop windows above walld's, and tells the daemon of the other windows and of the pointer.

const WINDOWS_DELAY_MILLISECONDS = 100;
const POINTER_DELAY_MILLISECONDS = 15;
// The daemon closes its windows a moment before it leaves the bus.
const EXIT_DELAY_MILLISECONDS = 3000;
// Qt has declared the desktop window opaque before the plugin loads, and its later versions never take that back.
// KWin would draw nothing below it, but believes no such claim of a window that has less than full opacity.
const NEARLY_OPAQUE = 0.9999;
const WINDOW_SIGNALS = [
  'activitiesChanged',
  'desktopsChanged',
  'frameGeometryChanged',
  'fullScreenChanged',
  'hiddenChanged',
  'minimizedChanged',
  'opacityChanged',
];

function callDaemon(method, ...values) {
  callDBus(settings.daemon, '/org/walld/Shell1', 'org.walld.Shell1', method, ...values);
}

// Returns a function that runs `run` once for a whole burst of calls.
function throttled(milliseconds, run) {
  const timer = new QTimer();
  timer.singleShot = true;
  timer.interval = milliseconds;
  timer.timeout.connect(run);
  return () => timer.active || timer.start();
}

function isOwn(window) {
  return window.pid === settings.pid;
}

// Of two desktop windows, KWin puts the one on top that came last.
function layPlasmaOverWallpaper() {
  for (const desktop of workspace.stackingOrder.filter((window) => window.desktopWindow && !isOwn(window))) {
    workspace.raiseWindow(desktop);
    desktop.opacity = NEARLY_OPAQUE;
  }
}

function isInView(window) {
  // Since Plasma 6.7, each screen may show another virtual desktop.
  const current = workspace.currentDesktopForScreen?.(window.output) ?? workspace.currentDesktop;
  const isOnDesktop = window.onAllDesktops || window.desktops.includes(current);
  const isOnActivity = window.activities.length === 0 || window.activities.includes(workspace.currentActivity);
  const isShown = !window.minimized && !window.hidden && !window.deleted;
  // What stays out of the task list is a popup, or an overlay that is likely transparent.
  const counts = window.dock || (window.normalWindow && !window.skipTaskbar && !isOwn(window));
  return counts && isShown && isOnDesktop && isOnActivity;
}

function describe(window) {
  const { x, y, width, height } = window.frameGeometry;
  const maximized = workspace.clientArea(KWin.MaximizeArea, window);
  return {
    appId: String(window.resourceClass),
    area: [x, y, width, height],
    isFullscreen: window.fullScreen,
    isMaximized: !window.dock && width + 1 >= maximized.width && height + 1 >= maximized.height,
    isOpaque: window.opacity >= 1,
  };
}

let lastReport;

function reportWindows() {
  const json = JSON.stringify(settings.windows ? workspace.stackingOrder.filter(isInView).map(describe) : []);
  if (json !== lastReport) callDaemon('SetWindows', json);
  lastReport = json;
}

function reportPointer() {
  callDaemon('MovePointer', Math.round(workspace.cursorPos.x), Math.round(workspace.cursorPos.y));
}

function unloadIfDaemonIsGone() {
  const bus = ['org.freedesktop.DBus', '/org/freedesktop/DBus', 'org.freedesktop.DBus'];
  callDBus(...bus, 'NameHasOwner', settings.daemon, (isRunning) => {
    if (!isRunning) callDBus('org.kde.KWin', '/Scripting', 'org.kde.kwin.Scripting', 'unloadScript', settings.name);
  });
}

function watchDesktops() {
  const checkDaemon = throttled(EXIT_DELAY_MILLISECONDS, unloadIfDaemonIsGone);
  workspace.windowAdded.connect((window) => {
    if (!window.desktopWindow) return;
    layPlasmaOverWallpaper();
    callDaemon('NoteDesktopChange');
  });
  workspace.windowRemoved.connect((window) => window.desktopWindow && checkDaemon());
  workspace.currentActivityChanged.connect(() => callDaemon('NoteDesktopChange'));
  layPlasmaOverWallpaper();
}

function watchWindows() {
  const report = throttled(WINDOWS_DELAY_MILLISECONDS, reportWindows);
  const follow = (window) => {
    WINDOW_SIGNALS.forEach((signal) => window[signal].connect(report));
    report();
  };
  workspace.stackingOrder.forEach(follow);
  workspace.windowAdded.connect(follow);
  workspace.windowRemoved.connect(report);
  workspace.windowActivated.connect(report);
  workspace.currentDesktopChanged.connect(report);
  workspace.currentActivityChanged.connect(report);
}

watchDesktops();
reportWindows();
if (settings.windows) watchWindows();
if (settings.pointer) {
  workspace.cursorPosChanged.connect(throttled(POINTER_DELAY_MILLISECONDS, reportPointer));
  reportPointer();
}
