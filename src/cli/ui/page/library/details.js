// The dialog that tells all about one scene, and offers the rarer things to do with it.

import { call } from '../api.js';
import { applyScene } from '../apply.js';
import { confirmRemoval, openDialog } from '../dialog.js';
import { button, element, select } from '../dom.js';
import { icon } from '../icons.js';
import { notes } from '../notes.js';
import { moveOnHover, picture } from '../picture.js';
import { savePlaylist } from '../playlists/save.js';
import { state } from '../store.js';
import { showNotice } from '../toasts.js';
import { KINDS, SOURCES } from '../words.js';
import { playsFully, whyUnplayable } from './search.js';

/** @import { Scene } from '../types.js' */

/** @param {Scene} scene */
export function openDetails(scene) {
  const frame = picture(scene.spec);
  moveOnHover(frame, frame);
  const reason = whyUnplayable(scene);
  const facts = [KINDS[scene.type] ?? scene.type, SOURCES[scene.source], ...(playsFully(scene) ? ['Plays fully'] : [])];
  openDialog(scene.title, (close) => [
    frame,
    element('p', {}, facts.join(' · '), element('small', { class: 'path' }, scene.path)),
    ...notes({ ...state.previews.get(scene.spec)?.playability, errors: reason === null ? [] : [reason] }),
    scene.supported && playlistChooser(scene, close),
    element(
      'footer',
      {},
      scene.removable &&
        button([icon('trash'), 'Move to trash…'], () => {
          close();
          askToRemove(scene);
        }),
      scene.supported &&
        button(
          'Apply',
          () => {
            close();
            applyScene(scene);
          },
          { class: 'primary' },
        ),
    ),
  ]);
}

/**
 * @param {Scene} scene
 * @param {() => void} close
 */
function playlistChooser(scene, close) {
  const names = state.playlists.filter((playlist) => playlist.editable).map((playlist) => playlist.name);
  if (names.length === 0) return null;
  const chooser = select(Object.fromEntries(names.map((name) => [name, name])), { 'aria-label': 'Playlist' });
  const add = async () => {
    const playlist = state.playlists.find((playlist) => playlist.name === chooser.value);
    close();
    if (playlist && (await savePlaylist({ ...playlist, items: [...playlist.items, scene.spec] }))) {
      showNotice(`Added to “${playlist.name}”.`);
    }
  };
  return element('div', { class: 'row' }, chooser, button('Add to playlist', add));
}

/** @param {Scene} scene */
function askToRemove(scene) {
  const text = `${scene.path} goes to the trash, from which your file manager can bring it back.`;
  confirmRemoval({ title: `Remove “${scene.title}”?`, text, action: 'Move to trash' }, async () => {
    if (await call('trash', { scene: scene.spec })) showNotice(`“${scene.title}” is in the trash.`);
  });
}
