// Frames a wallpaper: by dragging and zooming its picture, or with the controls below that.

import { element } from '../dom.js';
import { liveValue } from '../live-value.js';
import { framedPicture } from '../monitors/framed-picture.js';
import { boxAround, pictureBox, place, spanOf } from '../monitors/geometry.js';
import { watch } from '../store.js';
import { choice, colour, group, optionsOf, slider, toggle } from './controls.js';
import { adjust, adjustment, tunedOutput } from './tuned.js';

/** @import { Output, Pair } from '../types.js' */
/** @typedef {{ position: Pair, zoom: number }} Placement */

const [MIN_ZOOM, MAX_ZOOM] = [0.1, 32];
const ZOOM_STEP = 1.1;
const KEY_STEP_PERCENT = 5;
/** The stage has this shape, and the monitor takes at most this much of each of its sides. */
const [STAGE_ASPECT, MONITOR_SHARE] = [16 / 9, 0.7];

const picture = framedPicture();
const outline = element('span', { class: 'outline' });
const stage = element(
  'div',
  {
    class: 'stage',
    tabindex: 0,
    role: 'application',
    'aria-label': 'Position and zoom',
    'aria-describedby': 'framing-help',
  },
  picture.element,
  outline,
);
const help = element(
  'small',
  { id: 'framing-help' },
  'Drag the picture, then scroll to zoom. Arrow keys, + and − work too.',
);

/** @type {Placement} */
let placement = { position: [50, 50], zoom: 1 };
const live = liveValue(
  (/** @type {Placement} */ { position, zoom }) => adjust({ position: position.join(), zoom }),
  (value) => {
    placement = value;
    draw();
  },
);

const FITS = {
  cover: 'Fill the monitor',
  contain: 'Show all of it',
  stretch: 'Stretch',
  center: 'Actual size',
  tile: 'Tile',
};
const FLIPS = { none: 'No', horizontal: 'Left to right', vertical: 'Top to bottom', both: 'Both ways' };
const fit = choice(adjustment('Fit', 'fit'), optionsOf(FITS));
const zoom = slider(adjustment('Zoom', 'zoom', 1), { min: MIN_ZOOM, max: 4, step: 0.01, typedMax: MAX_ZOOM });
const flip = choice(adjustment('Mirror', 'flip'), optionsOf(FLIPS));
const pixels = toggle({ label: 'Sharp pixels', send: (isOn) => adjust({ filter: isOn ? 'nearest' : 'smooth' }) });
const blurredBars = toggle({ label: 'Blurred bars', send: (isOn) => adjust({ fill: isOn ? 'blur' : '#000000' }) });
const barColour = colour(adjustment('Colour of the bars', 'fill', '#000000'));

const controls = [fit, zoom, flip, pixels, blurredBars, barColour].map((control) => control.element);
export const framingGroup = group('Framing', true, stage, help, ...controls);

/** @param {Output} output */
function viewOf(output) {
  const area = boxAround(spanOf(output));
  const width = Math.max(area.width, area.height * STAGE_ASPECT) / MONITOR_SHARE;
  const height = width / STAGE_ASPECT;
  return { x: area.x + (area.width - width) / 2, y: area.y + (area.height - height) / 2, width, height };
}

/** Returns the output as it is once the daemon has the latest placement. */
function placedOutput() {
  const output = tunedOutput();
  return output && { ...output, adjustments: { ...output.adjustments, ...placement } };
}

function draw() {
  const output = placedOutput();
  if (!output) return;
  picture.update(output, viewOf(output));
  place(outline, boxAround(spanOf(output)), viewOf(output));
}

/**
 * Moves the picture. A position is a share of the room that is left, which is negative where the picture sticks out.
 * @param {(room: number, axis: number) => number} percentFor Gives the change along an axis.
 */
function move(percentFor) {
  const output = placedOutput();
  if (!output) return;
  const [area, box] = [boxAround(spanOf(output)), pictureBox(output)];
  const rooms = [area.width - box.width, area.height - box.height];
  const moved = (/** @type {number} */ axis) =>
    clamp(placement.position[axis] + (Math.abs(rooms[axis]) < 1 ? 0 : percentFor(rooms[axis], axis)), 0, 100);
  live.change({ ...placement, position: [moved(0), moved(1)] });
}

/** @param {number} factor */
function zoomBy(factor) {
  live.change({ ...placement, zoom: clamp(Number((placement.zoom * factor).toFixed(3)), MIN_ZOOM, MAX_ZOOM) });
}

/** @type {(value: number, min: number, max: number) => number} */
const clamp = (value, min, max) => Math.min(Math.max(value, min), max);

let lastPointer = [0, 0];
stage.addEventListener('pointerdown', (event) => {
  stage.setPointerCapture(event.pointerId);
  lastPointer = [event.clientX, event.clientY];
});
stage.addEventListener('pointermove', (event) => {
  const output = tunedOutput();
  if (!output || !stage.hasPointerCapture(event.pointerId)) return;
  const [pointer, scale] = [[event.clientX, event.clientY], viewOf(output).width / stage.clientWidth];
  move((room, axis) => (100 * (pointer[axis] - lastPointer[axis]) * scale) / room);
  lastPointer = pointer;
});
stage.addEventListener('wheel', (event) => {
  // Until the stage has been clicked, the wheel scrolls the panel. A pinch comes with the control key.
  if (document.activeElement !== stage && !event.ctrlKey) return;
  event.preventDefault();
  zoomBy(ZOOM_STEP ** clamp(-event.deltaY / 50, -1, 1));
});
stage.addEventListener('keydown', (event) => {
  const direction = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
  const factor = { '+': ZOOM_STEP, '=': ZOOM_STEP, '-': 1 / ZOOM_STEP }[event.key];
  if (event.ctrlKey || !(direction || factor)) return;
  event.preventDefault();
  if (direction) move((room, axis) => KEY_STEP_PERCENT * direction[axis] * Math.sign(room));
  if (factor) zoomBy(factor);
});

watch(['status', 'chosen', 'previews'], () => {
  const output = tunedOutput();
  if (!output) return;
  const { adjustments } = output;
  live.set({ position: adjustments.position, zoom: adjustments.zoom });
  draw();
  fit.set(output.fit);
  zoom.set(adjustments.zoom);
  flip.set(adjustments.flip);
  pixels.set(adjustments.filter === 'nearest');
  blurredBars.set(adjustments.fill === 'blur');
  if (adjustments.fill !== 'blur') barColour.set(adjustments.fill);
  const hasBars = ['contain', 'center'].includes(output.fit) || adjustments.zoom < 1;
  fit.element.hidden = output.scene_size === null;
  blurredBars.element.hidden = !hasBars;
  barColour.element.hidden = !hasBars || adjustments.fill === 'blur';
});
