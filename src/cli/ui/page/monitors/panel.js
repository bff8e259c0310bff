// A drawing of the monitors as they stand, on which the user chooses those that a click applies to.

import { call } from '../api.js';
import { isSpanned, setSpan, undo } from '../apply.js';
import { button, element, iconButton, render, setAttributes, setText } from '../dom.js';
import { findScene, namesOf, outputs, state, targets, update, watch } from '../store.js';
import { describeActivity, requestedPauses } from '../words.js';
import { framedPicture } from './framed-picture.js';
import { boxAround, place } from './geometry.js';

/** @import { Output } from '../types.js' */

const drawing = element('div', { class: 'monitors', role: 'group', 'aria-label': 'Monitors' });
const all = button('All monitors', () => update('chosen', []));
const span = button('Span', () => setSpan(!isSpanned()), { title: 'Lay one picture across the chosen monitors' });
const scope = element('div', { class: 'row scope' }, all, span);
const title = element('h2', { dir: 'auto' });
const activity = element('p', { class: 'muted', role: 'status' });
const transport = element('div', { class: 'row' });

export const monitorsPanel = element(
  'section',
  { id: 'monitors-panel', 'aria-label': 'Monitors' },
  element('div', { class: 'desk' }, drawing),
  scope,
  element('div', { class: 'now' }, element('div', { class: 'grow' }, title, activity), transport),
);

/** @type {Map<string, ReturnType<typeof monitor>>} */
let monitors = new Map();

/**
 * A click chooses this monitor alone. Its checkbox chooses it beside others.
 * @param {string} name
 */
function monitor(name) {
  const [picture, number] = [framedPicture(), element('span', { class: 'number' })];
  const screen = button([picture.element, number], () => update('chosen', [name]));
  const checkbox = element('input', { type: 'checkbox' });
  checkbox.addEventListener('change', () => {
    const others = targets()
      .map((output) => output.name)
      .filter((other) => other !== name);
    update('chosen', checkbox.checked ? [...others, name] : others);
  });
  const item = element('div', { class: 'monitor' }, screen, checkbox);
  return {
    element: item,
    /** @param {Output} output */
    update(output) {
      const [index, isChosen] = [outputs().indexOf(output), targets().includes(output)];
      const label = `Monitor ${index + 1}, ${name}: ${output.title ?? 'nothing yet'}. ${describeActivity(output)}`;
      place(item, boxAround([output]), boxAround(outputs()));
      picture.update(output, boxAround([output]));
      setText(number, String(index + 1));
      setAttributes(screen, {
        'aria-pressed': isChosen,
        'aria-label': label,
        title: `${label}\n${output.description}`,
      });
      setAttributes(checkbox, { 'aria-label': `Include monitor ${index + 1}`, hidden: outputs().length < 3 });
      checkbox.checked = isChosen;
      item.classList.toggle('loading', output.loading !== null);
    },
  };
}

function drawMonitors() {
  const names = outputs().map((output) => output.name);
  if (names.join() !== [...monitors.keys()].join()) {
    monitors = new Map(names.map((name) => [name, monitors.get(name) ?? monitor(name)]));
    drawing.replaceChildren(...[...monitors.values()].map((monitor) => monitor.element));
  }
  for (const output of outputs()) monitors.get(output.name)?.update(output);
  const { width, height } = names.length > 0 ? boxAround(outputs()) : { width: 16, height: 9 };
  drawing.style.setProperty('--aspect', String(width / height));
  scope.hidden = names.length < 2;
  all.ariaPressed = String(targets().length === names.length);
  span.ariaPressed = String(isSpanned());
  span.disabled = targets().length < 2;
}

function describeFirstTarget() {
  const output = targets().at(0);
  const loading = output?.loading && (findScene(output.loading)?.title ?? output.loading);
  setText(title, loading || (output?.title ?? 'No wallpaper'));
  const isAlone = targets().some((other) => other.spec !== output?.spec) || targets().length < outputs().length;
  const facts = output && [
    isAlone && `Monitor ${outputs().indexOf(output) + 1}`,
    output.playlist !== null && `Playlist “${output.playlist}”`,
    describeActivity(output),
  ];
  setText(activity, facts?.filter(Boolean).join(' · ') ?? (state.status ? 'No monitor is plugged in' : ''));
  render(transport, ...(output ? transportButtons(output) : []));
}

/** @param {Output} output */
function transportButtons(output) {
  const on = () => ({ outputs: namesOf(targets()) });
  const resume = () =>
    new Set(targets().flatMap(requestedPauses)).forEach((reason) => call('resume', { ...on(), reason }));
  const isPlaylist = output.playlist !== null;
  return [
    isPlaylist &&
      iconButton('previous', 'Previous wallpaper', () => call('previous', on()), { 'data-key': 'previous' }),
    requestedPauses(output).length > 0
      ? iconButton('play', 'Resume', resume, { 'data-key': 'pause' })
      : iconButton('pause', 'Pause', () => call('pause', on()), { 'data-key': 'pause' }),
    isPlaylist && iconButton('next', 'Next wallpaper', () => call('next', on()), { 'data-key': 'next' }),
    iconButton('undo', 'Undo', undo, { 'data-key': 'undo' }),
  ];
}

watch(['status', 'chosen', 'previews'], drawMonitors);
watch(['status', 'chosen'], describeFirstTarget);
