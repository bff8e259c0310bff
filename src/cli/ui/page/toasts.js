// Short messages at the foot of the page, which a screen reader announces.

import { button, element, iconButton } from './dom.js';
import { icon } from './icons.js';
import { sentence } from './words.js';

const NOTICE_MILLISECONDS = 8000;

const notices = element('div', { role: 'status' });
const errors = element('div', { role: 'alert' });

export const toasts = element('div', { class: 'toasts' }, errors, notices);

/**
 * @param {string} text
 * @param {{ label: string, run: () => unknown }} [action]
 */
export function showNotice(text, action) {
  const toast = element('div', { class: 'toast' }, element('p', { dir: 'auto' }, text));
  if (action)
    toast.append(
      button(action.label, () => {
        toast.remove();
        action.run();
      }),
    );
  notices.replaceChildren(toast);
  setTimeout(() => toast.matches(':hover, :focus-within') || toast.remove(), NOTICE_MILLISECONDS);
}

/**
 * An error stays until it is closed.
 * @param {string} reason
 * @param {string} [heading]
 */
export function showError(reason, heading) {
  const text = element('p', { dir: 'auto' }, heading && element('strong', {}, heading), sentence(reason));
  const close = iconButton('close', 'Close this message', clearError);
  notices.replaceChildren();
  errors.replaceChildren(element('div', { class: 'toast error' }, icon('warning'), text, close));
}

export function clearError() {
  errors.replaceChildren();
}
