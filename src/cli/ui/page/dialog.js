// Modal dialogs. The browser keeps the focus inside one, and returns it afterwards.

import { button, element, iconButton } from './dom.js';

/** @import { Child } from './dom.js' */

/**
 * @param {string} title
 * @param {(close: () => void) => Child[]} content
 * @param {string} [kind] A class for the dialog.
 */
export function openDialog(title, content, kind) {
  const dialog = element('dialog', { class: kind, 'aria-label': title, closedby: 'any' });
  const close = () => dialog.close();
  const header = element('header', {}, element('h2', { dir: 'auto' }, title), iconButton('close', 'Close', close));
  dialog.append(header, element('div', { class: 'stack' }, ...content(close)));
  dialog.addEventListener('close', () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * Asks before something is removed. The focus starts on Cancel.
 * @param {{ title: string, text: string, action: string }} words
 * @param {() => unknown} remove
 */
export function confirmRemoval({ title, text, action }, remove) {
  openDialog(title, (close) => {
    const confirm = button(
      action,
      () => {
        close();
        remove();
      },
      { class: 'danger' },
    );
    const buttons = element('footer', {}, button('Cancel', close, { autofocus: true }), confirm);
    return [element('p', { dir: 'auto' }, text), buttons];
  });
}
