// Lists what is wrong with a wallpaper, or is not as its author made it.

import { element } from './dom.js';
import { describeApproximations, describeGap, sentence } from './words.js';

/** @param {{ errors?: string[], gaps?: string[], approximated?: string[], hints?: string[] }} findings */
export function notes({ errors = [], gaps = [], approximated = [], hints = [] }) {
  return [
    list('Something is wrong', errors.map(sentence), 'error'),
    list('walld leaves this out', gaps.map(describeGap), 'warning'),
    list('This may look different in Wallpaper Engine', describeApproximations(approximated)),
    list('Good to know', hints.map(sentence)),
  ];
}

/**
 * @param {string} heading
 * @param {string[]} lines
 * @param {string} [severity]
 */
function list(heading, lines, severity = '') {
  if (lines.length === 0) return null;
  const items = element('ul', {}, ...lines.map((line) => element('li', { dir: 'auto' }, line)));
  return element('div', { class: `note ${severity}` }, element('strong', {}, heading), items);
}
