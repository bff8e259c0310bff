// Puts the page together, and switches between its views.

import { addView, acceptDrops } from './adding.js';
import { call, connect } from './api.js';
import { undo } from './apply.js';
import { button, element, render } from './dom.js';
import { icon } from './icons.js';
import { focusSearch, libraryView } from './library/view.js';
import { monitorsPanel } from './monitors/panel.js';
import { playlistsView } from './playlists/view.js';
import { state, watch } from './store.js';
import { toasts } from './toasts.js';
import { tuningPanel } from './tuning/panel.js';
import { sentence } from './words.js';

/** On a wide page the tuning panel is always in view, and has no link. */
const VIEWS = /** @type {const} */ ([
  { id: 'library', label: 'Library', icon: 'library' },
  { id: 'tune', label: 'Tune', icon: 'tune' },
  { id: 'playlists', label: 'Playlists', icon: 'playlist' },
  { id: 'add', label: 'Add', icon: 'add' },
]);

const links = VIEWS.map((view) => element('a', { href: `#${view.id}` }, icon(view.icon), view.label));
const brand = element('h1', {}, element('img', { src: 'icon.svg', alt: '' }), 'Wallpapers');
const banner = element('div', { class: 'banners', role: 'status' });
const content = element('main', {}, libraryView, playlistsView, addView);
const aside = element('aside', { 'aria-label': 'On your monitors' }, monitorsPanel, tuningPanel);

function showView() {
  const current = VIEWS.find((view) => location.hash === `#${view.id}`) ?? VIEWS[0];
  document.body.dataset.view = current.id;
  links.forEach((link, index) => (link.ariaCurrent = VIEWS[index] === current ? 'page' : null));
  scrollTo(0, 0);
}

function describeTrouble() {
  const line = (/** @type {(Node | string)[]} */ ...parts) => element('p', { class: 'note error' }, ...parts);
  if (!state.connected) return [line('The picker has ended. Open Wallpapers again, or run wallctl ui.')];
  if (state.status === null) {
    return [
      line(
        'walld is not running, so no wallpaper is shown.',
        button('Start walld', () => call('start', {})),
      ),
    ];
  }
  return (state.status?.errors ?? []).map((error) => line(sentence(error)));
}

/** @param {KeyboardEvent} event */
function handleShortcut(event) {
  const isTyping = event.target instanceof Element && event.target.closest('input, select, dialog') !== null;
  if (isTyping) return;
  if (event.key === '/') {
    event.preventDefault();
    location.hash = 'library';
    showView();
    focusSearch();
  } else if (event.key === 'z' && event.ctrlKey) {
    undo();
  }
}

const header = element('header', {}, brand, element('nav', { 'aria-label': 'Views' }, ...links));
document.body.append(header, banner, content, aside, toasts);
showView();
addEventListener('hashchange', showView);
addEventListener('keydown', handleShortcut);
acceptDrops();
watch(['connected', 'status'], () => {
  render(banner, ...describeTrouble());
  content.inert = aside.inert = !state.connected || state.status === null;
});
connect();
