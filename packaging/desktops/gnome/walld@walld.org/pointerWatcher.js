// Tells the daemon where the pointer is, and of clicks on the desktop. The daemon's own windows take no input.

import Clutter from 'gi://Clutter';
import Meta from 'gi://Meta';

import { Throttle, callDaemon } from './daemon.js';

const DELAY_MILLISECONDS = 15;

export class PointerWatcher {
  constructor() {
    this._throttle = new Throttle(DELAY_MILLISECONDS, () => this._reportPosition());
    // The second form is that of GNOME 47 and earlier.
    this._tracker = global.backend.get_cursor_tracker?.() ?? Meta.CursorTracker.get_for_display(global.display);
    this._tracker.connectObject('position-invalidated', () => this._throttle.request(), this);
    global.stage.connectObject('captured-event', (_, event) => this._reportButton(event), this);
    this._reportPosition();
  }

  destroy() {
    this._tracker.disconnectObject(this);
    global.stage.disconnectObject(this);
    this._throttle.cancel();
  }

  _reportPosition() {
    const [x, y] = global.get_pointer();
    callDaemon('MovePointer', '(ii)', [x, y]);
  }

  _reportButton(event) {
    const isDown = event.type() === Clutter.EventType.BUTTON_PRESS;
    const isButton = isDown || event.type() === Clutter.EventType.BUTTON_RELEASE;
    if (isButton && event.get_button() === Clutter.BUTTON_PRIMARY) {
      this._reportPosition();
      const isOnDesktop = global.stage.get_event_actor(event) instanceof Meta.BackgroundActor;
      if (isOnDesktop || !isDown) callDaemon('SetButton', '(b)', [isDown]);
    }
    return Clutter.EVENT_PROPAGATE;
  }
}
