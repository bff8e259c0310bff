// Puts what the daemon reports into plain words.

/** @import { Output } from './types.js' */

/** @type {Record<string, string>} */
export const KINDS = {
  scene: 'Scene',
  video: 'Video',
  image: 'Picture',
  shader: 'Shader',
  web: 'Web page',
  application: 'Application',
  asset: 'Asset pack',
};

export const SOURCES = { user: 'Yours', steam: 'Steam', bundled: 'Built in', desktop: 'Desktop' };

/** What each of the daemon's rules says about the desktop. Any other reason names whoever has asked for a pause. */
const RULES = new Map([
  ['fullscreen', 'a window is fullscreen'],
  ['maximized', 'a window is maximised'],
  ['locked', 'the screen is locked'],
  ['battery', 'the computer is on battery'],
  ['power_saver', 'the power saver is on'],
  ['suspend', 'the computer is going to sleep'],
  ['reduced-motion', 'reduced motion is on'],
]);

/** @param {Output} output */
export function requestedPauses(output) {
  return output.reasons.filter((reason) => !RULES.has(reason));
}

/** @param {Output} output */
export function describeActivity({ state, reasons, loading, spec }) {
  if (loading !== null) return 'Loading…';
  if (spec === null) return 'Starting…';
  const asked = (/** @type {string} */ reason) => (reason === 'user' ? 'you asked for it' : `“${reason}” asked for it`);
  const causes = new Intl.ListFormat('en').format(reasons.map((reason) => RULES.get(reason) ?? asked(reason)));
  return {
    playing: causes ? `Playing, with limits while ${causes}` : 'Playing',
    still: reasons.includes('reduced-motion') ? `Still, because ${causes}` : 'Still',
    paused: `Paused, because ${causes}`,
    stopped: `Stopped, because ${causes}`,
    hidden: 'Resting, because windows cover it',
    parked: 'Resting, because nobody is at the computer',
  }[state];
}

/** @type {[RegExp, string][]} */
const GAP_PATTERNS = [
  [/^missing file: (.+)$/s, 'The file $1 is missing'],
  [/^unknown stock texture: (.+)$/s, 'The picture $1 comes only with Wallpaper Engine'],
  [/^([\w ]+) key: (.+)$/s, 'The $1 setting “$2” has no effect'],
  [/^system texture: (.+)$/s, 'The system picture $1 is not available'],
];

/** @param {string} gap */
export function describeGap(gap) {
  const [pattern, words] = GAP_PATTERNS.find(([pattern]) => pattern.test(gap)) ?? [/^/, ''];
  return sentence(gap.replace(pattern, words));
}

/**
 * The daemon's messages are written for a terminal. One that starts with the name of a file keeps its letter case.
 * @param {string} message
 */
export function sentence(message) {
  const text = message
    .replaceAll('`', '')
    .replace(/^(?!walld|wallctl)[a-z](?=[a-z]*,? )/, (first) => first.toUpperCase());
  return /[.!?…]$/.test(text) ? text : `${text}.`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

/**
 * A scene may have dozens of stand-ins, which make one line here.
 * @param {string[]} approximations
 */
export function describeApproximations(approximations) {
  const others = approximations.filter((line) => !line.includes(' is a stand-in;'));
  const count = approximations.length - others.length;
  const standIns = `walld’s own art stands in for ${counted(count, 'file')} of Wallpaper Engine’s, until that is installed through Steam`;
  return [...(count > 0 ? [standIns] : []), ...others].map(sentence);
}
