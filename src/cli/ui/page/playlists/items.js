// The items of a playlist, which are reordered by dragging them or with their buttons.

import { element, focusKey, iconButton, render } from '../dom.js';
import { picture } from '../picture.js';
import { findScene } from '../store.js';

/** @param {(items: string[]) => void} change */
export function itemList(change) {
  const list = element('ol', { class: 'rows items', 'aria-label': 'Wallpapers of the playlist' });
  /** @type {string[]} */ let items = [];
  /** @type {number | null} */ let dragged = null;

  /** @type {(from: number, to: number) => void} */
  const move = (from, to) => change(items.toSpliced(from, 1).toSpliced(to, 0, items[from]));

  /** @type {(index: number, title: string) => HTMLElement[]} */
  const buttons = (index, title) => {
    /** @type {(name: 'up' | 'down', to: number) => HTMLElement} */
    const mover = (name, to) => {
      // A button that is really disabled would lose the focus when its item reaches the end.
      const isAtEnd = to < 0 || to === items.length;
      const action = () => {
        if (isAtEnd) return;
        move(index, to);
        focusKey(list, `${name} ${to}`);
      };
      return iconButton(name, `Move ${name}: ${title}`, action, {
        'data-key': `${name} ${index}`,
        'aria-disabled': isAtEnd,
      });
    };
    const remove = () => {
      change(items.toSpliced(index, 1));
      focusKey(list, `remove ${Math.min(index, items.length - 1)}`);
    };
    return [
      mover('up', index - 1),
      mover('down', index + 1),
      iconButton('close', `Remove: ${title}`, remove, { 'data-key': `remove ${index}` }),
    ];
  };

  /** @type {(item: string, index: number, isEditable: boolean) => HTMLElement} */
  const row = (item, index, isEditable) => {
    const scene = findScene(item);
    const frame = scene ? picture(scene.spec, 'lazy') : element('span', { class: 'picture missing' });
    const title = element('span', { class: 'grow', dir: 'auto' }, scene?.title ?? item);
    const created = element('li', { draggable: String(isEditable) }, frame, title);
    if (!isEditable) return created;
    created.append(...buttons(index, scene?.title ?? item));
    created.addEventListener('dragstart', (event) => {
      dragged = index;
      event.dataTransfer?.setData('text/plain', item);
    });
    created.addEventListener('dragend', () => (dragged = null));
    created.addEventListener('dragover', (event) => {
      if (dragged === null) return;
      event.preventDefault();
      created.dataset.drop = dragged < index ? 'after' : 'before';
    });
    created.addEventListener('dragleave', () => delete created.dataset.drop);
    created.addEventListener('drop', (event) => {
      if (dragged === null) return;
      event.preventDefault();
      delete created.dataset.drop;
      move(dragged, index);
      dragged = null;
    });
    return created;
  };

  return {
    element: list,
    /** @type {(latest: string[], isEditable: boolean) => void} */
    show(latest, isEditable) {
      items = latest;
      render(list, ...items.map((item, index) => row(item, index, isEditable)));
    },
  };
}
