// The list of the playlists, beside the editor of the chosen one.

import { button, element, focusKey, lineForm, render } from '../dom.js';
import { icon } from '../icons.js';
import { outputs, state, watch } from '../store.js';
import { showError } from '../toasts.js';
import { counted } from '../words.js';
import { editor } from './editor.js';
import { savePlaylist } from './save.js';

/** @import { Playlist } from '../types.js' */

const NEW_INTERVAL_SECONDS = 30 * 60;

const list = element('ul', { class: 'playlists', 'aria-label': 'Playlists' });
const form = lineForm({ label: 'Name of a new playlist', placeholder: 'New playlist', action: 'Create' }, create);
const place = element('div');
export const playlistsView = element(
  'section',
  { id: 'playlists-view', class: 'view', 'aria-label': 'Playlists' },
  element('div', { class: 'stack' }, form, list),
  place,
);

let chosenName = '';
let wantsFocus = false;
/** @type {{ identity: string, editor: ReturnType<typeof editor> } | null} */
let open = null;

/** @param {string} name */
async function create(name) {
  if (state.playlists.some((playlist) => playlist.name.toLowerCase() === name.toLowerCase())) {
    showError(`there is already a playlist “${name}”`);
    return false;
  }
  [chosenName, wantsFocus] = [name, true];
  return savePlaylist({ name, items: [], every: NEW_INTERVAL_SECONDS, shuffle: false });
}

function update() {
  const chosen = state.playlists.find((playlist) => playlist.name === chosenName) ?? state.playlists.at(0);
  render(list, ...state.playlists.map((playlist) => entry(playlist, playlist === chosen)));
  if (!chosen) {
    open = null;
    const text = 'A playlist changes your wallpaper by itself, as often as you like. Give one a name to begin.';
    return render(
      place,
      element('div', { class: 'advice' }, element('h2', {}, 'No playlists yet'), element('p', {}, text)),
    );
  }
  const identity = JSON.stringify([chosen.name, chosen.editable, chosen.scheduled]);
  if (open?.identity !== identity) {
    open = { identity, editor: editor(chosen) };
    place.replaceChildren(open.editor.element);
  }
  open.editor.set(chosen);
  if (wantsFocus && chosen.name === chosenName) {
    wantsFocus = false;
    focusKey(place, 'add');
  }
}

/**
 * @param {Playlist} playlist
 * @param {boolean} isChosen
 */
function entry({ name, items, editable }, isChosen) {
  const isPlaying = outputs().some((output) => output.playlist?.toLowerCase() === name.toLowerCase());
  const facts = [counted(items.length, 'item'), isPlaying && 'Playing', !editable && 'Read-only'].filter(Boolean);
  const text = element('span', { class: 'grow', dir: 'auto' }, name, element('small', {}, facts.join(' · ')));
  const choose = () => {
    chosenName = name;
    update();
  };
  const attributes = { 'aria-pressed': isChosen, 'data-key': name };
  return element('li', {}, button([icon(editable ? 'playlist' : 'lock'), text], choose, attributes));
}

watch(['playlists', 'status'], update);
watch(['library'], () => open?.editor.refresh());
