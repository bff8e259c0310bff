// The properties that a wallpaper's author offers, in the author's order and groups.

import { call, upload } from '../api.js';
import { button, element, iconButton } from '../dom.js';
import { state, watch } from '../store.js';
import { showError } from '../toasts.js';
import { choice, colour, group, slider, text, toggle } from './controls.js';
import { onTuned, tunedOutput } from './tuned.js';

/** @import { Property, Value } from '../types.js' */
/** @import { Binding, Control } from './controls.js' */
/** @typedef {{ element: HTMLElement, set: (value: Value | null) => void }} Row */

/** A slider that takes fractions, and whose own step gives it fewer positions than this, gets a finer one. */
const MIN_POSITIONS = 10;

const list = element('div');
const resetAll = button('Reset all of these', () => call('resetProperty', { ...onTuned(), key: '' }));
export const propertiesGroup = group('Wallpaper settings', true, list, resetAll);

/** @type {Row[]} */
let rows = [];
let builtFor = '';

watch(['properties', 'status', 'chosen'], () => {
  const output = tunedOutput();
  const properties = (output && state.properties[output.name]) ?? [];
  const declarations = JSON.stringify(properties.map((property) => ({ ...property, value: null, shown: null })));
  if (declarations !== builtFor) build(properties);
  builtFor = declarations;
  properties.forEach(({ value, shown, label, type }, index) => {
    rows[index].element.hidden = !shown || (value === null && type !== 'group' && label === '');
    rows[index].set(value);
  });
  propertiesGroup.hidden = properties.every((property) => property.value === null);
});

/**
 * A group holds all that follows it, up to the next one.
 * @param {Property[]} properties
 */
function build(properties) {
  rows = properties.map(rowFor);
  list.replaceChildren();
  /** @type {HTMLElement} */
  let parent = list;
  properties.forEach(({ type }, index) => {
    if (type === 'group') parent = list.appendChild(rows[index].element);
    else parent.append(rows[index].element);
  });
}

/**
 * @param {Property} property
 * @returns {Row}
 */
function rowFor(property) {
  const { type, label, options } = property;
  if (type === 'group') return { element: group(label, false), set() {} };
  if (property.value === null) return { element: element('p', { class: 'caption', dir: 'auto' }, label), set() {} };
  if (type === 'button') {
    const press = () => call('setProperty', { ...onTuned(), key: property.key, value: true });
    return { element: element('div', { class: 'control' }, button(label, press)), set() {} };
  }
  if (typeof property.default === 'boolean' && type !== 'combo') return row(property, Boolean, toggle);
  switch (type) {
    case 'slider':
      return row(property, Number, (binding) => slider(binding, rangeOf(property)));
    case 'color':
      return row(property, toHexColour, colour);
    case 'combo':
      return row(
        property,
        (value) => value,
        (binding) => choice(binding, options),
      );
    case 'scenetexture':
    case 'file':
      return row(property, String, (binding) =>
        text(binding, { placeholder: 'Path of a file', beside: fileChooser(property) }),
      );
    case 'directory':
      return row(property, String, (binding) => text(binding, { placeholder: 'Path of a folder' }));
    default:
      return row(property, String, text);
  }
}

/**
 * @template {Value} T
 * @param {Property} property
 * @param {(value: Value) => T} convert
 * @param {(binding: Binding<T>) => Control<T>} make
 * @returns {Row}
 */
function row({ key, label, default: initial }, convert, make) {
  const control = make({
    label: label || key,
    initial: convert(initial ?? ''),
    send: (value) => call('setProperty', { ...onTuned(), key, value }),
    forget: () => call('resetProperty', { ...onTuned(), key }),
  });
  return { element: control.element, set: (value) => control.set(convert(value ?? '')) };
}

/** @param {Property} property */
function rangeOf(property) {
  const [min, max, step] = [property.min ?? 0, property.max ?? 1, property.step ?? 1];
  if (property.whole) return { min, max, step: Math.max(1, Math.round(step)) };
  const isFineEnough = step > 0 && (max - min) / step >= MIN_POSITIONS;
  return { min, max, step: isFineEnough ? step : 10 ** Math.floor(Math.log10(max - min || 1) - 2) };
}

/** @param {Value} value Three levels from 0 to 1, with spaces between them. */
function toHexColour(value) {
  const bytes = String(value)
    .split(' ')
    .map((level) => Math.round(255 * Math.min(Math.max(Number(level), 0), 1)));
  return `#${bytes.map((byte) => byte.toString(16).padStart(2, '0')).join('')}`;
}

/** @param {Property} property */
function fileChooser({ key, label }) {
  const input = element('input', { type: 'file', accept: 'image/*,video/*', hidden: true });
  input.addEventListener('change', async () => {
    const [file, output] = [input.files?.[0], tunedOutput()];
    if (!file || !output) return;
    const { ok, text } = await upload('property', { output: output.name, key }, file);
    if (!ok) showError(text, `${file.name} cannot be used`);
    input.value = '';
  });
  return [iconButton('folder', `Choose a file: ${label}`, () => input.click()), input];
}
