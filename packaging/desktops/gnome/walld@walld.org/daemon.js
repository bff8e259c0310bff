// Sends reports to the daemon.

import Gio from 'gi://Gio';
import GLib from 'gi://GLib';

export const DAEMON_NAME = 'org.walld.Shell1';
export const DAEMON_PATH = '/org/walld/Shell1';

// Without a callback the call asks for no reply, so a daemon that is away causes no error.
export function callDaemon(method, signature, values) {
  const parameters = new GLib.Variant(signature, values);
  const flags = Gio.DBusCallFlags.NO_AUTO_START;
  Gio.DBus.session.call(DAEMON_NAME, DAEMON_PATH, DAEMON_NAME, method, parameters, null, flags, -1, null, null);
}

// Runs a function once for a whole burst of requests.
export class Throttle {
  constructor(milliseconds, run) {
    this._milliseconds = milliseconds;
    this._run = run;
    this._timeoutId = 0;
  }

  request() {
    this._timeoutId ||= GLib.timeout_add(GLib.PRIORITY_DEFAULT, this._milliseconds, () => {
      this._timeoutId = 0;
      this._run();
      return GLib.SOURCE_REMOVE;
    });
  }

  cancel() {
    if (this._timeoutId) GLib.source_remove(this._timeoutId);
    this._timeoutId = 0;
  }
}
