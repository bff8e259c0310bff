// Stores a playlist.

import { call } from '../api.js';

/** @param {Pick<import('../types.js').Playlist, 'name' | 'items' | 'every' | 'shuffle'>} playlist */
export function savePlaylist({ name, items, every, shuffle }) {
  return call('savePlaylist', { name, items, options: { every, shuffle } });
}
