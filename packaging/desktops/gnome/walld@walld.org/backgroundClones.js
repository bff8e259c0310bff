// Shows the wallpaper wherever the shell draws a background of its own, as in the overview and on the lock screen.

import Clutter from 'gi://Clutter';
import Meta from 'gi://Meta';
import * as Main from 'resource:///org/gnome/shell/ui/main.js';
import { InjectionManager } from 'resource:///org/gnome/shell/extensions/extension.js';
import { BackgroundManager } from 'resource:///org/gnome/shell/ui/background.js';

function backgroundsIn(actor) {
  return actor instanceof Meta.BackgroundActor ? [actor] : actor.get_children().flatMap(backgroundsIn);
}

export class BackgroundClones {
  constructor(sourceOn) {
    this._sourceOn = sourceOn;
    // Maps each clone to the index of its monitor.
    this._clones = new Map();
    this._injections = new InjectionManager();
    const add = (background) => this._add(background);
    this._injections.overrideMethod(BackgroundManager.prototype, '_createBackgroundActor', (create) => {
      return function (...parameters) {
        const background = create.apply(this, parameters);
        add(background);
        return background;
      };
    });
    backgroundsIn(Main.layoutManager.overviewGroup).forEach(add);
  }

  destroy() {
    this._injections.clear();
    for (const clone of [...this._clones.keys()]) clone.destroy();
  }

  update() {
    for (const [clone, monitor] of this._clones) clone.source = this._sourceOn(monitor);
  }

  _add(background) {
    // The window itself lies over the desktop's background. A clone there would get it frame callbacks under any cover.
    if (global.window_group.contains(background)) return;
    const { monitor } = background.content;
    // A size of its own would count towards that of the overview's workspace.
    const clone = new Clutter.Clone({ source: this._sourceOn(monitor), width: 0, height: 0 });
    clone.add_constraint(new Clutter.BindConstraint({ source: background, coordinate: Clutter.BindCoordinate.SIZE }));
    clone.connect('destroy', () => this._clones.delete(clone));
    this._clones.set(clone, monitor);
    background.add_child(clone);
  }
}
