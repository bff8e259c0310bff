// The controls of the tuning panel. Each has a label, follows the daemon's value, and can go back to its default.

import { element, iconButton, select, setText } from '../dom.js';
import { liveValue } from '../live-value.js';

/** @import { Value } from '../types.js' */

/**
 * @template T
 * @typedef {object} Binding
 * @property {string} label
 * @property {(value: T) => Promise<unknown>} send
 * @property {T} [initial] The default. Without one, the control has no reset.
 * @property {() => Promise<unknown>} [forget] Takes the place of sending the default.
 */

/**
 * @template T
 * @typedef {{ element: HTMLElement, set: (value: T) => void, change: (value: T) => unknown }} Control
 */

let lastId = 0;

/**
 * @template T
 * @param {Binding<T>} binding
 * @param {{ kind: string, parts: HTMLElement[], show: (value: T) => void }} inputs The label names the first part.
 * @returns {Control<T>}
 */
export function control({ label, send, initial, forget }, { kind, parts, show }) {
  const isInitial = (/** @type {T} */ value) => initial === undefined || String(value) === String(initial);
  let isResetting = false;
  const live = liveValue(
    (/** @type {T} */ value) => (isResetting && forget ? forget() : send(value)),
    (value) => {
      show(value);
      reset.disabled = isInitial(value);
    },
  );
  const change = (/** @type {T} */ value, resets = false) => {
    isResetting = resets;
    return live.change(value);
  };
  const reset = iconButton('reset', `Reset: ${label}`, () => {
    parts[0].focus();
    change(/** @type {T} */ (initial), true);
  });
  parts[0].id = `control-${++lastId}`;
  const caption = element('label', { for: parts[0].id, dir: 'auto' }, label);
  return { element: element('div', { class: `control ${kind}` }, caption, ...parts, reset), set: live.set, change };
}

/**
 * @param {Binding<number>} binding
 * @param {{ min: number, max: number, step: number, typedMax?: number, unit?: string }} range
 */
export function slider(binding, { min, max, step, typedMax = max, unit }) {
  const range = element('input', { type: 'range', min, max, step });
  const number = element('input', {
    type: 'number',
    min,
    max: typedMax,
    step: 'any',
    'aria-label': `${binding.label}, as a number`,
  });
  const show = (/** @type {number} */ value) => {
    range.value = number.value = String(Number(value.toPrecision(5)));
    range.style.setProperty('--filled', `${(100 * (value - min)) / (max - min)}%`);
  };
  const label = unit ? `${binding.label} (${unit})` : binding.label;
  const created = control({ ...binding, label }, { kind: 'slider', parts: [range, number], show });
  range.addEventListener('input', () => created.change(range.valueAsNumber));
  number.addEventListener('change', () => {
    const typed = Number.isNaN(number.valueAsNumber) ? range.valueAsNumber : number.valueAsNumber;
    created.change(Math.min(Math.max(typed, min), typedMax));
  });
  return created;
}

/** @param {Binding<boolean>} binding */
export function toggle(binding) {
  const input = element('input', { type: 'checkbox', role: 'switch' });
  const created = control(binding, { kind: 'toggle', parts: [input], show: (value) => (input.checked = value) });
  input.addEventListener('change', () => created.change(input.checked));
  return created;
}

/**
 * @template {Value} T
 * @param {Binding<T>} binding
 * @param {{ label: string, value: T }[]} options
 */
export function choice(binding, options) {
  const input = select(Object.fromEntries(options.map(({ label, value }, index) => [index, label || String(value)])));
  const show = (/** @type {T} */ value) =>
    (input.selectedIndex = options.findIndex((option) => option.value === value));
  const created = control(binding, { kind: 'choice', parts: [input], show });
  input.addEventListener('change', () => created.change(options[input.selectedIndex].value));
  return created;
}

/** @param {Binding<string>} binding Its values are `#rrggbb`. */
export function colour(binding) {
  const [input, digits] = [element('input', { type: 'color' }), element('small')];
  const show = (/** @type {string} */ value) => setText(digits, (input.value = value));
  const created = control(binding, { kind: 'colour', parts: [input, digits], show });
  input.addEventListener('input', () => created.change(input.value));
  return created;
}

/**
 * @param {Binding<string>} binding
 * @param {{ placeholder?: string, beside?: HTMLElement[] }} [options]
 */
export function text(binding, { placeholder, beside = [] } = {}) {
  const input = element('input', { placeholder, spellcheck: 'false' });
  const created = control(binding, { kind: 'text', parts: [input, ...beside], show: (value) => (input.value = value) });
  input.addEventListener('change', () => created.change(input.value));
  return created;
}

/** @param {Record<string, string>} labels The label of each value. */
export function optionsOf(labels) {
  return Object.entries(labels).map(([value, label]) => ({ value, label }));
}

/**
 * @param {string} title
 * @param {boolean} isOpen
 * @param {Node[]} content
 */
export function group(title, isOpen, ...content) {
  return element('details', { open: isOpen }, element('summary', { dir: 'auto' }, title), ...content);
}
