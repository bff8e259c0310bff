// Receives the topics from the helper, passes them on to the page's frames, and says when the page has loaded.

/** A page whose `load` waits for something that never comes gets its properties after this long. */
const LOAD_TIMEOUT_MILLISECONDS = 10_000;

// The page may replace any of these later.
const [nextFrame, later, stringify] = [requestAnimationFrame, setTimeout, JSON.stringify];

/** @type {Map<string, Function[]>} */
const listeners = new Map();
/** @type {Set<(changes: Partial<Topics>) => void>} */
const frames = new Set();
const needs = new Set();

host.latest = {};
host.on = (name, listener) => listeners.set(name, [...(listeners.get(name) ?? []), listener]);
host.need = (need) => {
  if (!needs.has(need)) host.post(stringify({ needs: need }));
  needs.add(need);
};
host.call = (callback, self, ...values) => {
  try {
    if (typeof callback === 'function') callback.apply(self, values);
  } catch (error) {
    reportError(error);
  }
};
host.intercept = (target, name, before) => {
  const descriptor = Object.getOwnPropertyDescriptor(target, name);
  const part = descriptor?.set ? 'set' : 'value';
  if (typeof descriptor?.[part] !== 'function') return;
  const intercepted = new Proxy(descriptor[part], {
    apply(original, self, values) {
      before(self, values);
      return Reflect.apply(original, self, values);
    },
  });
  Object.defineProperty(target, name, { ...descriptor, [part]: intercepted });
};
host.interceptNew = (name, before, after) => {
  window[name] = new Proxy(window[name], {
    construct(original, values, derived) {
      before(values);
      const made = Reflect.construct(original, values, derived);
      after?.(made);
      return made;
    },
  });
};

/** @param {Partial<Topics>} changes */
function receive(changes) {
  /** @type {Record<string, unknown>} */
  const old = { ...host.latest };
  Object.assign(host.latest, changes);
  for (const [name, value] of Object.entries(changes)) {
    for (const listener of listeners.get(name) ?? []) host.call(listener, null, value, old[name]);
  }
  for (const frame of frames) frame(changes);
}

/** @param {() => void} callback */
function afterLoad(callback) {
  let hasRun = false;
  const runOnce = () => {
    if (!hasRun) callback();
    hasRun = true;
  };
  // The timer lets the page's own handlers run first.
  addEventListener('load', () => later(runOnce));
  addEventListener('DOMContentLoaded', () => later(runOnce, LOAD_TIMEOUT_MILLISECONDS));
}

if (window === top) {
  Object.defineProperty(window, 'walld', { value: { receive, frames, latest: host.latest } });
  // The browser starts on an empty `data:` page.
  if (location.protocol.startsWith('http')) afterLoad(() => host.post('"loaded"'));
  host.on('properties', (_, old) => old ?? nextFrame(() => nextFrame(() => host.post('"drawn"'))));
} else if (location.ancestorOrigins[location.ancestorOrigins.length - 1] === origin) {
  const main = /** @type {Window} */ (top).walld;
  afterLoad(() => {
    main.frames.add(receive);
    receive({ ...main.latest });
  });
  addEventListener('pagehide', () => main.frames.delete(receive));
}
