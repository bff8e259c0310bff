// Tells the daemon where the windows and the panels are.

import Meta from 'gi://Meta';
import * as Main from 'resource:///org/gnome/shell/ui/main.js';

import { Throttle, callDaemon } from './daemon.js';

const DELAY_MILLISECONDS = 100;
const WINDOW_SIGNALS = ['position-changed', 'size-changed', 'notify::minimized', 'workspace-changed', 'unmanaged'];

function describeWindow(window) {
  const { x, y, width, height } = window.get_frame_rect();
  return {
    appId: window.get_wm_class() ?? '',
    area: [x, y, width, height],
    isFullscreen: window.is_fullscreen(),
    isMaximized: window.maximized_horizontally && window.maximized_vertically,
    isOpaque: window.get_compositor_private()?.opacity === 255,
  };
}

// Panels and docks take whatever lies around the work area.
function describePanels({ index, x, y, width, height }) {
  const work = Main.layoutManager.getWorkAreaForMonitor(index);
  const [right, bottom] = [work.x + work.width, work.y + work.height];
  const areas = [
    [x, y, width, work.y - y],
    [x, bottom, width, y + height - bottom],
    [x, y, work.x - x, height],
    [right, y, x + width - right, height],
  ];
  return areas.map((area) => ({ appId: 'gnome-shell', area, isFullscreen: false, isMaximized: false, isOpaque: true }));
}

function listInView() {
  if (Main.overview.visible) return [];
  // What stays out of the task list is walld's own, or an overlay that is likely transparent.
  const isInView = (window) => {
    return window.showing_on_its_workspace() && !window.skip_taskbar && window.window_type !== Meta.WindowType.DESKTOP;
  };
  const windows = global.workspace_manager.get_active_workspace().list_windows().filter(isInView);
  return [...windows.map(describeWindow), ...Main.layoutManager.monitors.flatMap(describePanels)];
}

export class WindowWatcher {
  constructor() {
    this._throttle = new Throttle(DELAY_MILLISECONDS, () => this._report());
    this._sources = new Set();
    this._follow(global.display, ['restacked', 'workareas-changed', 'in-fullscreen-changed']);
    this._follow(global.workspace_manager, ['active-workspace-changed', 'showing-desktop-changed']);
    this._follow(Main.overview, ['showing', 'hidden']);
    global.display.connectObject('window-created', (_, window) => this._followWindow(window), this);
    for (const window of global.display.list_all_windows()) this._followWindow(window);
    this._report();
  }

  destroy() {
    for (const source of this._sources) source.disconnectObject(this);
    this._throttle.cancel();
  }

  _follow(source, signals) {
    this._sources.add(source);
    for (const signal of signals) source.connectObject(signal, () => this._throttle.request(), this);
  }

  _followWindow(window) {
    this._follow(window, WINDOW_SIGNALS);
    const forget = () => {
      window.disconnectObject(this);
      this._sources.delete(window);
    };
    window.connectObject('unmanaged', forget, this);
  }

  _report() {
    const json = JSON.stringify(listInView());
    if (json !== this._lastReport) callDaemon('SetWindows', '(s)', [json]);
    this._lastReport = json;
  }
}
