// What the page knows, and who is told when it changes.

/** @import { Folder, Playlist, Preview, Property, Scene, Status } from './types.js' */

/** A field is `undefined` until `wallctl ui` has sent it. */
export const state = {
  /** Whether `wallctl ui` still answers. */
  connected: true,
  /** This is `null` while the daemon is not running. */
  status: /** @type {Status | null | undefined} */ (undefined),
  library: /** @type {Scene[] | undefined} */ (undefined),
  /** By the specs of the scenes. */
  previews: /** @type {Map<string, Preview>} */ (new Map()),
  playlists: /** @type {Playlist[]} */ ([]),
  folders: /** @type {Folder[]} */ ([]),
  /** By the names of the outputs. */
  properties: /** @type {Record<string, Property[] | undefined>} */ ({}),
  /** The names of the monitors that the user has chosen. None means all. */
  chosen: /** @type {string[]} */ ([]),
};

/** @typedef {keyof typeof state} Topic */

const changes = new EventTarget();

/**
 * @template {Topic} T
 * @param {T} topic
 * @param {(typeof state)[T]} value
 */
export function update(topic, value) {
  state[topic] = value;
  changes.dispatchEvent(new Event(topic));
}

/**
 * Calls `listener` now, and after each change of the topics.
 * @param {Topic[]} topics
 * @param {() => void} listener
 */
export function watch(topics, listener) {
  for (const topic of topics) changes.addEventListener(topic, listener);
  listener();
}

/** @type {Map<string | null, Scene>} */
let scenesByText = new Map();
watch(['library'], () => {
  const scenes = state.library ?? [];
  scenesByText = new Map(scenes.flatMap((scene) => [scene.name, scene.path, scene.spec].map((text) => [text, scene])));
});

/** @param {string} text A name, a path or a spec. */
export function findScene(text) {
  return scenesByText.get(text);
}

export function outputs() {
  return state.status?.outputs ?? [];
}

/** Returns the outputs that a click applies to. */
export function targets() {
  const chosen = outputs().filter((output) => state.chosen.includes(output.name));
  return chosen.length > 0 ? chosen : outputs();
}

/**
 * Names outputs for a call. A call that names none also applies to the monitors that are plugged in later.
 * @param {{ name: string }[]} some
 */
export function namesOf(some) {
  return some.length === outputs().length ? [] : some.map((output) => output.name);
}
