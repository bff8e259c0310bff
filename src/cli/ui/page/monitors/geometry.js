// Where the monitors lie, and where a wallpaper lies on them. This follows `Viewport` in `crates/render`.

import { outputs } from '../store.js';

/** @import { Output } from '../types.js' */
/** @typedef {{ x: number, y: number, width: number, height: number }} Box */

/**
 * Returns the box around some outputs, in the desktop's logical pixels.
 * @param {Output[]} some
 * @returns {Box}
 */
export function boxAround(some) {
  const [x, y] = [Math.min(...some.map((output) => output.x)), Math.min(...some.map((output) => output.y))];
  const right = Math.max(...some.map((output) => output.x + output.width / output.scale));
  const bottom = Math.max(...some.map((output) => output.y + output.height / output.scale));
  return { x, y, width: right - x, height: bottom - y };
}

/**
 * Returns the outputs that the wallpaper of this one is fitted to.
 * @param {Output} output
 */
export function spanOf(output) {
  return output.span ? outputs().filter((other) => other.span && other.spec === output.spec) : [output];
}

/**
 * Returns the box that all of the wallpaper takes. For tiles, that is the first of them.
 * @param {Output} output
 * @returns {Box}
 */
export function pictureBox(output) {
  const area = boxAround(spanOf(output));
  const density = Math.max(...spanOf(output).map((member) => member.scale));
  const [ownWidth, ownHeight] = output.scene_size ?? [area.width, area.height];
  const stretched = [area.width / ownWidth, area.height / ownHeight];
  const uniform = { cover: Math.max(...stretched), contain: Math.min(...stretched) }[output.fit] ?? 1 / density;
  const [scaleX, scaleY] = output.fit === 'stretch' || !output.scene_size ? stretched : [uniform, uniform];
  const { zoom, position } = output.adjustments;
  const [width, height] = [ownWidth * scaleX * zoom, ownHeight * scaleY * zoom];
  const [alongX, alongY] = isTiled(output) ? [0, 0] : position.map((percent) => percent / 100);
  return { x: area.x + (area.width - width) * alongX, y: area.y + (area.height - height) * alongY, width, height };
}

/** @param {Output} output */
export function isTiled(output) {
  return output.fit === 'tile' && output.scene_size !== null;
}

/**
 * Positions an element at `box`, given the box that its parent stands for.
 * @param {HTMLElement} target
 * @param {Box} box
 * @param {Box} parent
 */
export function place({ style }, box, parent) {
  style.left = `${(100 * (box.x - parent.x)) / parent.width}%`;
  style.top = `${(100 * (box.y - parent.y)) / parent.height}%`;
  style.width = `${(100 * box.width) / parent.width}%`;
  style.height = `${(100 * box.height) / parent.height}%`;
}
