// Shows one playlist, and edits it unless it is the config's.

import { call } from '../api.js';
import { applyPlaylist } from '../apply.js';
import { confirmRemoval } from '../dialog.js';
import { button, element, iconButton, select } from '../dom.js';
import { icon } from '../icons.js';
import { liveValue } from '../live-value.js';
import { findScene } from '../store.js';
import { openChooser } from './chooser.js';
import { itemList } from './items.js';
import { savePlaylist } from './save.js';

/** @import { Playlist, Scene } from '../types.js' */

/** By their lengths in seconds. */
const UNITS = { 1: 'seconds', 60: 'minutes', 3600: 'hours', 86400: 'days' };

/** @param {Playlist} first */
export function editor(first) {
  let playlist = first;
  const { name, editable } = first;
  const live = liveValue(savePlaylist, show);
  const change = (/** @type {Partial<Playlist>} */ changes) => live.change({ ...playlist, ...changes });

  const amount = element('input', { type: 'number', min: 0, step: 'any', title: '0 means only when you ask' });
  const unit = select(UNITS, { 'aria-label': 'Unit of time' });
  const shuffle = element('input', { type: 'checkbox', role: 'switch' });
  const changeInterval = () => change({ every: Math.max(0, amount.valueAsNumber || 0) * Number(unit.value) });
  for (const input of [amount, unit]) input.addEventListener('change', changeInterval);
  shuffle.addEventListener('change', () => change({ shuffle: shuffle.checked }));

  const isItemOf = (/** @type {Scene} */ scene) => (/** @type {string} */ item) => findScene(item)?.spec === scene.spec;
  const has = (/** @type {Scene} */ scene) => playlist.items.some(isItemOf(scene));
  const toggle = (/** @type {Scene} */ scene) => {
    const index = playlist.items.findIndex(isItemOf(scene));
    change({ items: index < 0 ? [...playlist.items, scene.spec] : playlist.items.toSpliced(index, 1) });
  };
  const items = itemList((items) => change({ items }));
  const play = button([icon('play'), 'Play'], () => applyPlaylist(name), { class: 'primary' });
  const askToDelete = () => {
    const words = { title: `Delete “${name}”?`, text: 'Its wallpapers stay in the library.', action: 'Delete' };
    confirmRemoval(words, () => call('deletePlaylist', { name }));
  };
  const timetable = first.scheduled ? ' It also follows the time of day.' : '';

  /** @param {Playlist} latest */
  function show(latest) {
    playlist = latest;
    // The user's own choice of unit stays for as long as it is right.
    if (amount.valueAsNumber * Number(unit.value) !== latest.every) {
      const fitting = Object.keys(UNITS).findLast((seconds) => latest.every % Number(seconds) === 0);
      unit.value = latest.every === 0 ? '60' : (fitting ?? '1');
      amount.valueAsNumber = latest.every / Number(unit.value);
    }
    shuffle.checked = latest.shuffle;
    play.disabled = latest.items.length === 0;
    items.show(latest.items, editable);
  }

  const heading = element('h2', { class: 'grow', dir: 'auto' }, name);
  const timing = element('div', { class: 'row' }, element('label', { class: 'row' }, 'Change every', amount), unit);
  const section = element(
    'section',
    { class: 'editor stack', 'aria-label': name },
    element(
      'div',
      { class: 'row' },
      heading,
      play,
      editable && iconButton('trash', 'Delete this playlist', askToDelete),
    ),
    !editable && element('p', { class: 'note' }, `This one is in your config, which walld never writes.${timetable}`),
    element('fieldset', { disabled: !editable }, timing, element('label', { class: 'row' }, shuffle, 'Shuffle')),
    items.element,
    editable &&
      button([icon('add'), 'Add wallpapers…'], () => openChooser(name, { has, toggle }), { 'data-key': 'add' }),
  );
  return { element: section, set: live.set, refresh: () => items.show(playlist.items, editable) };
}
