// The library: its search, its filters and its grid.

import { chooseFiles } from '../adding.js';
import { button, element, render, select, setText } from '../dom.js';
import { icon } from '../icons.js';
import { state, watch } from '../store.js';
import { KINDS, SOURCES, counted } from '../words.js';
import { libraryCard } from './card.js';
import { Grid } from './grid.js';
import { ORDERS, playsFully, search, sorted } from './search.js';

/** @import { Child } from '../dom.js' */
/** @import { Scene } from '../types.js' */

const query = element('input', { type: 'search', placeholder: 'Search wallpapers', 'aria-label': 'Search wallpapers' });
const { scene, video, image, shader, web } = KINDS;
const kind = select({ '': 'All kinds', scene, video, image, shader, web }, { 'aria-label': 'Kind' });
const source = select({ '': 'All sources', ...SOURCES }, { 'aria-label': 'Source' });
const order = select(ORDERS, { 'aria-label': 'Order' });
const onlyFavourites = filterButton([icon('star'), 'Favourites']);
const onlyComplete = filterButton([icon('check'), 'Plays fully']);
const count = element('span', { role: 'status' });
const progress = element('span');
const advice = element('div');
const grid = new Grid('Wallpapers', libraryCard);

const filters = element(
  'div',
  { class: 'filters', role: 'search' },
  query,
  kind,
  source,
  order,
  onlyFavourites,
  onlyComplete,
);
const summary = element('p', { class: 'summary muted' }, count, progress);
export const libraryView = element(
  'section',
  { id: 'library-view', class: 'view', 'aria-label': 'Library' },
  filters,
  advice,
  summary,
  grid.element,
);

/** @type {Scene[]} */
let inOrder = [];

export function focusSearch() {
  query.focus();
}

/** @param {Child[]} content */
function filterButton(content) {
  const toggle = () => {
    created.ariaPressed = String(!isOn(created));
    filterAnew();
  };
  const created = button(content, toggle, { 'aria-pressed': false });
  return created;
}

/** @param {HTMLElement} toggle */
function isOn(toggle) {
  return toggle.ariaPressed === 'true';
}

function sort() {
  inOrder = sorted(state.library ?? [], order.value);
}

function filter() {
  const [needsFavourite, needsComplete] = [onlyFavourites, onlyComplete].map(isOn);
  const [wantedKind, wantedSource] = [kind.value, source.value];
  const passes = (/** @type {Scene} */ scene) =>
    (!wantedKind || scene.type === wantedKind) &&
    (!wantedSource || scene.source === wantedSource) &&
    (!needsFavourite || scene.favourite) &&
    (!needsComplete || playsFully(scene));
  const shown = search(inOrder, query.value).filter(passes);
  const total = counted(inOrder.length, 'wallpaper');
  const isAll = shown.length === inOrder.length;
  setText(
    count,
    state.library ? (isAll ? total : `${shown.length.toLocaleString('en')} of ${total}`) : 'Reading the library…',
  );
  const hasOwn = inOrder.some((scene) => scene.source === 'user' || scene.source === 'steam');
  render(advice, state.library && (shown.length === 0 ? noMatch() : isAll && !hasOwn && welcome()));
  grid.show(shown);
}

function filterAnew() {
  scrollTo(0, 0);
  filter();
}

function clearFilters() {
  query.value = kind.value = source.value = '';
  onlyFavourites.ariaPressed = onlyComplete.ariaPressed = 'false';
  filterAnew();
  query.focus();
}

function noMatch() {
  return element(
    'div',
    { class: 'advice' },
    element('h2', {}, 'Nothing matches'),
    button('Show all wallpapers', clearFilters),
  );
}

function welcome() {
  const text =
    'Click one below to try it. To add your own, drop pictures, videos or a zip file on this page. \
What you subscribe to in Wallpaper Engine’s Workshop appears by itself.';
  const buttons = [
    button('Choose files…', chooseFiles, { class: 'primary' }),
    button('Watch a folder…', () => (location.hash = 'add')),
  ];
  const heading = element('h2', {}, 'You have no wallpapers of your own yet');
  return element(
    'div',
    { class: 'advice' },
    heading,
    element('p', {}, text),
    element('div', { class: 'row' }, ...buttons),
  );
}

function describeProgress() {
  const left = inOrder.filter((scene) => !state.previews.get(scene.spec)?.playability).length;
  setText(progress, left > 0 ? `${left.toLocaleString('en')} still to preview` : '');
}

for (const control of [query, kind, source]) control.addEventListener('input', filterAnew);
order.addEventListener('input', () => {
  sort();
  filterAnew();
});
query.addEventListener('keydown', (event) => {
  if (event.key !== 'ArrowDown' && event.key !== 'Enter') return;
  event.preventDefault();
  grid.focus();
});
watch(['library'], () => {
  sort();
  filter();
  describeProgress();
});
watch(['status'], () => grid.refresh());
watch(['previews'], () => {
  if (order.value === 'newest') sort();
  if (order.value === 'newest' || isOn(onlyComplete)) filter();
  else grid.refresh();
  describeProgress();
});
