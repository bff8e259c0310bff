// Decides which scenes a view lists, and in which order.

import { state } from '../store.js';
import { KINDS } from '../words.js';

/** @import { Scene } from '../types.js' */

export const ORDERS = { source: 'By source', title: 'By title', newest: 'Newest first' };

const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: 'base' });
/** @type {WeakMap<Scene, string>} */
const searchTexts = new WeakMap();

/**
 * Returns the scenes that hold every word, whatever its letter case and its accents.
 * @param {Scene[]} scenes
 * @param {string} query
 */
export function search(scenes, query) {
  const words = simplify(query).split(/\s+/).filter(Boolean);
  return scenes.filter((scene) => words.every((word) => searchText(scene).includes(word)));
}

/**
 * @param {Scene[]} scenes
 * @param {string} order A key of `ORDERS`.
 */
export function sorted(scenes, order) {
  const modified = (/** @type {Scene} */ scene) => state.previews.get(scene.spec)?.modified ?? 0;
  const sources = ['user', 'steam', 'bundled', 'desktop'];
  return scenes.toSorted((a, b) => {
    const bySource = order === 'source' ? sources.indexOf(a.source) - sources.indexOf(b.source) : 0;
    const byAge = order === 'newest' ? modified(b) - modified(a) : 0;
    return bySource || byAge || collator.compare(a.title, b.title);
  });
}

/**
 * This is false until the scene has been played in the background.
 * @param {Scene} scene
 */
export function playsFully(scene) {
  const playability = state.previews.get(scene.spec)?.playability;
  return playability?.error === null && playability.gaps.length === 0;
}

/**
 * Returns why a scene cannot play, or `null` if nothing is known against it.
 * @param {Scene} scene
 */
export function whyUnplayable(scene) {
  const error = state.previews.get(scene.spec)?.playability?.error;
  // The card already says which scene this is.
  return (
    error?.replace(`${scene.path}: `, '').replaceAll(`${scene.path}/`, '') ??
    (scene.supported ? null : 'walld cannot play this')
  );
}

/** @param {Scene} scene */
function searchText(scene) {
  const text = searchTexts.get(scene) ?? simplify(`${scene.title} ${scene.name} ${KINDS[scene.type] ?? scene.type}`);
  searchTexts.set(scene, text);
  return text;
}

/** @param {string} text */
function simplify(text) {
  return text
    .normalize('NFKD')
    .replace(/\p{Diacritic}/gu, '')
    .toLowerCase();
}
