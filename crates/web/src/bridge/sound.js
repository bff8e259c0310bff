// Keeps the page's sound under walld's volume, and holds its media while it is paused. Until it is told, it is silent.

const volumeProperty = /** @type {PropertyDescriptor} */ (
  Object.getOwnPropertyDescriptor(HTMLMediaElement.prototype, 'volume')
);
const { play, pause } = HTMLMediaElement.prototype;

/** The volume that the page believes each element to have. @type {WeakMap<HTMLMediaElement, number>} */
const ownVolumes = new WeakMap();
/** The node through which all of each context's sound passes. @type {WeakMap<AudioContext, GainNode>} */
const masters = new WeakMap();
/** These play through a context, and so must not be turned down twice. @type {WeakSet<HTMLMediaElement>} */
const routed = new WeakSet();
/** @type {Set<WeakRef<HTMLMediaElement | AudioContext>>} */
const sources = new Set();
/** @type {(HTMLMediaElement | AudioContext)[]} */
let held = [];

const gain = () => host.latest.gain ?? 0;
const forgotten = new FinalizationRegistry((reference) => sources.delete(reference));
const liveSources = () => [...sources].flatMap((reference) => reference.deref() ?? []);

/** @param {HTMLMediaElement | AudioContext} source */
function remember(source) {
  const reference = new WeakRef(source);
  sources.add(reference);
  forgotten.register(source, reference);
}

/** @param {HTMLMediaElement | AudioContext} source */
function applyGain(source) {
  if (source instanceof HTMLMediaElement) {
    volumeProperty.set?.call(source, (ownVolumes.get(source) ?? 1) * (routed.has(source) ? 1 : gain()));
  } else {
    /** @type {GainNode} */ (masters.get(source)).gain.value = gain();
  }
}

/** @param {unknown} element */
function adopt(element) {
  if (!(element instanceof HTMLMediaElement) || ownVolumes.has(element)) return;
  ownVolumes.set(element, 1);
  remember(element);
  applyGain(element);
}

/** @param {HTMLMediaElement} element */
function route(element) {
  adopt(element);
  routed.add(element);
  applyGain(element);
}

Object.defineProperty(HTMLMediaElement.prototype, 'volume', {
  ...volumeProperty,
  get() {
    return ownVolumes.get(this) ?? 1;
  },
  set(volume) {
    // The browser throws for a volume that is out of range.
    if (!(volume >= 0 && volume <= 1)) volumeProperty.set?.call(this, volume);
    adopt(this);
    ownVolumes.set(this, Number(volume));
    applyGain(this);
  },
});
for (const name of ['play', 'load', 'src', 'srcObject', 'autoplay'])
  host.intercept(HTMLMediaElement.prototype, name, adopt);
host.intercept(Element.prototype, 'setAttribute', adopt);
host.interceptNew('Audio', () => {}, adopt);
addEventListener('loadstart', (event) => adopt(event.target), true);

host.interceptNew(
  'AudioContext',
  () => {},
  (/** @type {AudioContext} */ context) => {
    const master = new GainNode(context, { gain: gain() });
    master.connect(context.destination);
    masters.set(context, master);
    Object.defineProperty(context, 'destination', { value: Object.assign(master, { maxChannelCount: 2 }) });
    remember(context);
  },
);
host.intercept(AudioContext.prototype, 'createMediaElementSource', (_, [element]) => route(element));
host.interceptNew('MediaElementAudioSourceNode', ([, options]) => route(options.mediaElement));

host.on('gain', () => liveSources().forEach(applyGain));
host.on('paused', (isPaused) => {
  if (isPaused) {
    held = liveSources().filter((source) => ('paused' in source ? !source.paused : source.state === 'running'));
    // The page hears of the pause first.
    queueMicrotask(() => held.forEach((source) => ('paused' in source ? pause.call(source) : source.suspend())));
  } else {
    for (const source of held.splice(0)) ('paused' in source ? play.call(source) : source.resume()).catch(() => {});
  }
});
