// Builds elements. A string is always text, and never markup.

import { icon } from './icons.js';

/** @import { IconName } from './icons.js' */
/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined>} Attributes */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {Child[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const created = document.createElement(tag);
  setAttributes(created, attributes);
  created.append(...present(children));
  return created;
}

/**
 * `false` and `null` remove an attribute, except that ARIA spells its booleans out.
 * @param {Element} target
 * @param {Attributes} attributes
 */
export function setAttributes(target, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'boolean' && !name.startsWith('aria-')) target.toggleAttribute(name, value);
    else if (value === null || value === undefined) target.removeAttribute(name);
    else target.setAttribute(name, String(value));
  }
}

/**
 * Leaves the same text alone, since a screen reader would announce it again.
 * @param {Element} target
 * @param {string} text
 */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/**
 * Replaces the children, unless the new ones look the same. The focus passes to the new element with the same
 * `data-key`. So whatever a listener depends on must show in its element or be looked up when it runs.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function render(parent, ...children) {
  const fresh = element('div', {}, ...children);
  const old = [...parent.childNodes];
  if (old.length === fresh.childNodes.length && old.every((node, i) => node.isEqualNode(fresh.childNodes[i]))) return;
  const key = parent.contains(document.activeElement) && document.activeElement?.getAttribute('data-key');
  parent.replaceChildren(...fresh.childNodes);
  if (key) focusKey(parent, key);
}

/**
 * @param {Element} parent
 * @param {string} key
 */
export function focusKey(parent, key) {
  /** @type {HTMLElement | null} */ (parent.querySelector(`[data-key="${CSS.escape(key)}"]`))?.focus();
}

/**
 * @param {Child | Child[]} content
 * @param {() => unknown} action
 * @param {Attributes} [attributes]
 */
export function button(content, action, attributes = {}) {
  const created = element('button', { type: 'button', ...attributes }, ...[content].flat());
  created.addEventListener('click', action);
  return created;
}

/**
 * @param {IconName} name
 * @param {string} label
 * @param {() => unknown} action
 * @param {Attributes} [attributes]
 */
export function iconButton(name, label, action, attributes = {}) {
  return button(icon(name), action, { class: 'icon-button', 'aria-label': label, title: label, ...attributes });
}

/**
 * @param {Record<string, string>} labels The label of each value.
 * @param {Attributes} [attributes]
 */
export function select(labels, attributes = {}) {
  const options = Object.entries(labels).map(([value, label]) => element('option', { value }, label));
  return element('select', attributes, ...options);
}

/**
 * Returns a form with one line of text, which is cleared once `submit` has succeeded.
 * @param {{ label: string, placeholder: string, action: string }} words
 * @param {(text: string) => Promise<boolean>} submit
 */
export function lineForm({ label, placeholder, action }, submit) {
  const input = element('input', { 'aria-label': label, placeholder, required: true, spellcheck: 'false' });
  const form = element('form', { class: 'row' }, input, element('button', {}, action));
  form.addEventListener('submit', async (event) => {
    event.preventDefault();
    if (await submit(input.value.trim())) input.value = '';
  });
  return form;
}

/** @param {Child[]} children */
function present(children) {
  return children.filter((child) => child !== false && child !== null && child !== undefined);
}
