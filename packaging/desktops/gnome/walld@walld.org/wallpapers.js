// Keeps the daemon's windows behind all others, each on its monitor.
//
// Before GNOME 49, only a window of a process that the shell has started can be made a desktop or left out of lists.
// So the shell starts a tiny one, which hands its Wayland socket to the daemon and then waits. The daemon itself stays
// an ordinary service.

import Gio from 'gi://Gio';
import Meta from 'gi://Meta';
import * as Main from 'resource:///org/gnome/shell/ui/main.js';

import { DAEMON_NAME, DAEMON_PATH } from './daemon.js';

// Mutter passes the socket as descriptor 3. `cat` ends with the shell, which holds the other end of its input.
const HAND_OVER = [
  'sh',
  '-c',
  `gdbus call --session -d ${DAEMON_NAME} -o ${DAEMON_PATH} -m ${DAEMON_NAME}.TakeConnection 3 && exec cat 3<&-`,
];

function startClient() {
  const launcher = new Gio.SubprocessLauncher({
    flags: Gio.SubprocessFlags.STDIN_PIPE | Gio.SubprocessFlags.STDOUT_SILENCE,
  });
  let client, process;
  if (Meta.WaylandClient.new_subprocess) {
    client = Meta.WaylandClient.new_subprocess(global.context, launcher, HAND_OVER);
    process = client.get_subprocess();
  } else {
    client = Meta.WaylandClient.new(global.context, launcher);
    process = client.spawnv(global.display, HAND_OVER);
  }
  // The launcher has a copy of the socket, which would keep the windows of a daemon that has crashed.
  launcher.close();
  return { client, process };
}

// GNOME 45 cannot give a window the type of a desktop.
function makeDesktop(client, window) {
  if (window.set_type) {
    window.set_type(Meta.WindowType.DESKTOP);
    window.hide_from_window_list();
  } else {
    client.make_desktop?.(window);
    client.hide_from_window_list(window);
  }
  window.stick();
}

// The title of a window is the connector of its monitor.
function monitorOf(window) {
  return global.backend.get_monitor_manager().get_monitor_for_connector(window.title ?? '');
}

export class Wallpapers {
  constructor(onChange) {
    this._onChange = onChange;
    this._connections = [];
    // Maps each window to its connection, the oldest window first.
    this._windows = new Map();
    global.display.connectObject('window-created', (_, window) => this._adopt(window), this);
    Main.layoutManager.connectObject('monitors-changed', () => this._placeAll(), this);
  }

  destroy() {
    global.display.disconnectObject(this);
    Main.layoutManager.disconnectObject(this);
    for (const window of this._windows.keys()) window.disconnectObject(this);
    this._windows.clear();
  }

  offerConnection() {
    this._connections.push(startClient());
    this._endUnusedConnections();
  }

  endConnections() {
    for (const { process } of this._connections.splice(0)) process.force_exit();
  }

  // While one window replaces another, the newer is taken as soon as it has a picture.
  actorOn(monitor) {
    const windows = [...this._windows.keys()].filter((window) => monitorOf(window) === monitor && !window.is_hidden());
    return windows.at(-1)?.get_compositor_private() ?? null;
  }

  _adopt(window) {
    const connection = this._connections.find(({ client, process }) => {
      return process.get_identifier() !== null && client.owns_window(window);
    });
    if (!connection) return;
    this._windows.set(window, connection);
    makeDesktop(connection.client, window);
    window.connectObject(
      'shown', () => this._placeAll(),
      'position-changed', () => this._place(window),
      'raised', () => window.lower(),
      'unmanaging', () => this._forget(window),
      this,
    );
  }

  _forget(window) {
    window.disconnectObject(this);
    this._windows.delete(window);
    this._endUnusedConnections();
    this._onChange();
  }

  _placeAll() {
    // The icons of another extension are a desktop window too, and belong above these.
    for (const window of [...this._windows.keys()].reverse()) {
      this._place(window);
      window.lower();
    }
    this._onChange();
  }

  _place(window) {
    // GNOME 45 takes it for an ordinary window, and maximizes it for its size.
    if (window.maximized_horizontally) window.unmaximize(Meta.MaximizeFlags.BOTH);
    const monitor = Main.layoutManager.monitors[monitorOf(window)];
    const { x, y } = window.get_frame_rect();
    // As a move by the user, it may reach under the top bar.
    if (monitor && (x !== monitor.x || y !== monitor.y)) window.move_frame(true, monitor.x, monitor.y);
  }

  // The daemon opens its new windows on the newest connection.
  _endUnusedConnections() {
    const inUse = [...this._windows.values(), this._connections.at(-1)];
    for (const { process } of this._connections.filter((each) => !inUse.includes(each))) process.force_exit();
    this._connections = this._connections.filter((each) => inUse.includes(each));
  }
}
