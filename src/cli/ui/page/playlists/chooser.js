// The dialog in which the wallpapers of a playlist are chosen.

import { openDialog } from '../dialog.js';
import { button, element } from '../dom.js';
import { card } from '../library/card.js';
import { Grid } from '../library/grid.js';
import { search, sorted } from '../library/search.js';
import { state } from '../store.js';

/** @import { Scene } from '../types.js' */

/**
 * @param {string} name
 * @param {{ has: (scene: Scene) => boolean, toggle: (scene: Scene) => void }} playlist
 */
export function openChooser(name, { has, toggle }) {
  const scenes = sorted(
    (state.library ?? []).filter((scene) => scene.supported),
    'source',
  );
  const closed = new AbortController();
  const choose = (/** @type {Scene} */ scene) => {
    toggle(scene);
    grid.refresh();
  };
  const makeCard = (/** @type {Scene} */ scene) =>
    card(scene, choose, (scene) => (has(scene) ? 'In the playlist' : ''));
  /** @type {Grid} */
  const grid = new Grid('Wallpapers to choose from', makeCard, closed.signal);
  const query = element('input', { type: 'search', placeholder: 'Search', 'aria-label': 'Search', autofocus: true });
  query.addEventListener('input', () => grid.show(search(scenes, query.value)));
  const content = (/** @type {() => void} */ close) => [
    element('div', { class: 'row' }, query, button('Done', close, { class: 'primary' })),
    element('div', { class: 'scroller' }, grid.element),
  ];
  openDialog(`Wallpapers of “${name}”`, content, 'wide').addEventListener('close', () => closed.abort());
  grid.show(scenes);
}
