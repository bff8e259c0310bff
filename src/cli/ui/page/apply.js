// Puts a wallpaper on the chosen monitors, and takes that back.

import { attempt, call } from './api.js';
import { namesOf, targets } from './store.js';
import { clearError, showError, showNotice } from './toasts.js';

/** @import { Output } from './types.js' */

/** The outputs whose wallpaper each choice has replaced, the latest last. @type {string[][]} */
const history = [];
let latestChoice = 0;

/** @param {{ spec: string, title: string }} scene */
export function applyScene({ spec, title }) {
  const isReplaced = (/** @type {Output} */ output) => output.playlist !== null || output.spec !== spec;
  return choose(title, isReplaced, (args) => attempt('set', { scene: spec, ...args }));
}

/** @param {string} name */
export function applyPlaylist(name) {
  return choose(
    name,
    (output) => output.playlist !== name,
    (args) => attempt('setPlaylist', { name, ...args }),
  );
}

export function isSpanned() {
  return targets().length > 1 && targets().every((output) => output.span);
}

/**
 * Lays the first monitor's wallpaper across the chosen ones, or gives each of them all of it.
 * @param {boolean} span
 */
export function setSpan(span) {
  const [{ spec, playlist }] = targets();
  const args = { outputs: namesOf(targets()), options: { span } };
  return playlist === null
    ? call('set', { scene: spec ?? '', ...args })
    : call('setPlaylist', { name: playlist, ...args });
}

/** Before the page's first choice, this goes back through those that were made elsewhere. */
export async function undo() {
  if (await call('back', { outputs: history.pop() ?? namesOf(targets()) })) showNotice('The wallpaper before is back.');
}

/**
 * @param {string} title
 * @param {(output: Output) => boolean} isReplaced
 * @param {(args: { outputs: string[], options: { span: boolean } }) => Promise<string | null>} send
 */
async function choose(title, isReplaced, send) {
  const number = ++latestChoice;
  clearError();
  const replaced = targets().filter(isReplaced);
  const error = await send({ outputs: namesOf(targets()), options: { span: isSpanned() } });
  if (error === null && replaced.length > 0) {
    history.push(namesOf(replaced));
    showNotice(`Showing “${title}”.`, { label: 'Undo', run: undo });
  } else if (error !== null && number === latestChoice) {
    // An earlier choice fails when a later one overtakes it, which is no news.
    showError(error, `“${title}” cannot play`);
  }
}
