// Talks to `wallctl ui`. Every address is relative, and so starts with the token.

import { state, update } from './store.js';
import { showError } from './toasts.js';

/** @import { Calls } from './types.js' */

/** `upload.rs` has the same limit. */
export const MAX_UPLOAD_GIB = 4;
const GONE = 'the picker has ended; open Wallpapers again';

/** Keeps the state current. The browser connects again by itself after an error. */
export function connect() {
  const events = new EventSource('events');
  for (const topic of /** @type {const} */ (['status', 'library', 'playlists', 'folders', 'properties'])) {
    events.addEventListener(topic, ({ data }) => update(topic, JSON.parse(data)));
  }
  events.addEventListener('previews', ({ data }) => {
    for (const [spec, preview] of Object.entries(JSON.parse(data))) state.previews.set(spec, preview);
    update('previews', state.previews);
  });
  events.addEventListener('open', () => update('connected', true));
  events.addEventListener('error', () => update('connected', false));
}

/**
 * Resolves to the reason why the call has failed, or to `null`. A warning is shown here.
 * @template {keyof Calls} Method
 * @param {Method} method
 * @param {Calls[Method]} args
 */
export async function attempt(method, args) {
  const headers = { 'Content-Type': 'application/json' };
  try {
    const response = await fetch('call', { method: 'POST', headers, body: JSON.stringify({ method, ...args }) });
    const text = await response.text();
    if (!response.ok) return text;
    if (text) showError(text);
    return null;
  } catch {
    return GONE;
  }
}

/**
 * Shows any error, and resolves to whether the call has succeeded.
 * @template {keyof Calls} Method
 * @param {Method} method
 * @param {Calls[Method]} args
 */
export async function call(method, args) {
  const error = await attempt(method, args);
  if (error !== null) showError(error);
  return error === null;
}

/**
 * This is no `fetch`, which cannot report the progress of an upload.
 * @param {'library' | 'property'} route
 * @param {Record<string, string>} query
 * @param {File} file
 * @param {(fraction: number) => void} [onProgress]
 * @returns {Promise<{ ok: boolean, text: string }>}
 */
export function upload(route, query, file, onProgress) {
  return new Promise((resolve) => {
    if (file.size > MAX_UPLOAD_GIB * 2 ** 30) {
      return resolve({ ok: false, text: `it is over the limit of ${MAX_UPLOAD_GIB} GiB; wallctl add has none` });
    }
    const request = new XMLHttpRequest();
    request.open('PUT', `${route}?${new URLSearchParams({ ...query, name: file.name })}`);
    request.upload.addEventListener('progress', ({ loaded, total }) => onProgress?.(loaded / total));
    request.addEventListener('load', () => resolve({ ok: request.status === 200, text: request.responseText }));
    request.addEventListener('error', () => resolve({ ok: false, text: 'the upload was cut off' }));
    request.send(file);
  });
}
