// Does for walld what only code inside the shell can do. The daemon makes every decision.
//
// The extension stays enabled on the lock screen, which would otherwise end the daemon's windows each time.

import Gio from 'gi://Gio';
import * as Main from 'resource:///org/gnome/shell/ui/main.js';
import { Extension } from 'resource:///org/gnome/shell/extensions/extension.js';

import { BackgroundClones } from './backgroundClones.js';
import { DAEMON_NAME, callDaemon } from './daemon.js';
import { PointerWatcher } from './pointerWatcher.js';
import { Wallpapers } from './wallpapers.js';
import { WindowWatcher } from './windowWatcher.js';

const NAME = 'org.walld.GnomeShell1';
const PATH = '/org/walld/GnomeShell1';
const INTERFACE = `
<node>
  <interface name="${NAME}">
    <method name="Connect"/>
    <method name="Watch">
      <arg name="windows" type="b" direction="in"/>
      <arg name="pointer" type="b" direction="in"/>
    </method>
  </interface>
</node>`;

export default class WalldExtension extends Extension {
  enable() {
    this._wallpapers = new Wallpapers(() => this._clones.update());
    this._clones = new BackgroundClones((monitor) => this._wallpapers.actorOn(monitor));
    Main.sessionMode.connectObject('updated', () => this._reportLock(), this);

    this._object = Gio.DBusExportedObject.wrapJSObject(INTERFACE, this);
    this._object.export(Gio.DBus.session, PATH);
    this._nameId = Gio.DBus.session.own_name(NAME, Gio.BusNameOwnerFlags.NONE, null, null);
    this._daemonWatchId = Gio.DBus.session.watch_name(
      DAEMON_NAME,
      Gio.BusNameWatcherFlags.NONE,
      () => this._reportLock(),
      () => this._forgetDaemon(),
    );
  }

  disable() {
    Gio.DBus.session.unwatch_name(this._daemonWatchId);
    Gio.DBus.session.unown_name(this._nameId);
    this._object.unexport();
    Main.sessionMode.disconnectObject(this);
    this._forgetDaemon();
    this._wallpapers.destroy();
    this._clones.destroy();
    this._object = this._wallpapers = this._clones = null;
  }

  Connect() {
    this._wallpapers.offerConnection();
  }

  Watch(windows, pointer) {
    this._windowWatcher?.destroy();
    this._windowWatcher = windows ? new WindowWatcher() : null;
    this._pointerWatcher?.destroy();
    this._pointerWatcher = pointer ? new PointerWatcher() : null;
  }

  _reportLock() {
    callDaemon('SetLocked', '(b)', [Main.sessionMode.isLocked]);
  }

  _forgetDaemon() {
    this.Watch(false, false);
    this._wallpapers.endConnections();
  }
}
