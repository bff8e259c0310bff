// Which outputs the tuning panel changes.

import { call } from '../api.js';
import { namesOf, targets } from '../store.js';

/** @import { Value } from '../types.js' */

/** Returns the output whose values the panel shows. */
export function tunedOutput() {
  return targets().at(0);
}

/** Names the chosen outputs that show the same wallpaper as that one. */
export function onTuned() {
  return { outputs: namesOf(targets().filter((output) => output.spec === tunedOutput()?.spec)) };
}

/** @param {Record<string, Value>} options */
export function adjust(options) {
  return call('adjust', { ...onTuned(), options });
}

/**
 * Binds a control to one option of framing or colour.
 * @template {Value} T
 * @param {string} label
 * @param {string} key
 * @param {T} [initial]
 */
export function adjustment(label, key, initial) {
  return { label, initial, send: (/** @type {Value} */ value) => adjust({ [key]: value }) };
}
