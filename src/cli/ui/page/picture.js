// A scene's thumbnail, which fills in by itself once it has been drawn.

import { element } from './dom.js';
import { state, watch } from './store.js';

/**
 * @param {string} spec
 * @param {'still' | 'motion'} part
 */
export function pictureUrl(spec, part) {
  const preview = state.previews.get(spec);
  return preview?.[part] ? `pictures/${preview.key}/${part}` : null;
}

/**
 * @param {string} spec
 * @param {'eager' | 'lazy'} [loading]
 */
export function picture(spec, loading = 'eager') {
  const image = element('img', { alt: '', loading, decoding: 'async', draggable: 'false' });
  const frame = element('span', { class: 'picture', 'data-spec': spec }, image);
  fill(frame);
  return frame;
}

/**
 * Lets a picture move while the pointer or the keyboard's focus is on `trigger`. Its frames load only then.
 * @param {HTMLElement} frame
 * @param {HTMLElement} trigger
 */
export function moveOnHover(frame, trigger) {
  const start = () => {
    if (!frame.querySelector('.motion')) frame.append(element('span', { class: 'motion' }));
    fill(frame);
  };
  trigger.addEventListener('pointerenter', start);
  trigger.addEventListener('focusin', start);
}

/** @param {HTMLElement} frame */
function fill(frame) {
  const spec = frame.dataset.spec ?? '';
  const [image, motion] = /** @type {[HTMLImageElement, HTMLElement?]} */ ([...frame.children]);
  const [stillUrl, motionUrl] = [pictureUrl(spec, 'still'), pictureUrl(spec, 'motion')];
  if (stillUrl && image.getAttribute('src') !== stillUrl) image.src = stillUrl;
  if (motion) motion.style.backgroundImage = motionUrl ? `url("${motionUrl}")` : '';
  frame.classList.toggle('missing', !stillUrl && Boolean(state.previews.get(spec)?.playability));
}

watch(['previews'], () => {
  /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll('.picture[data-spec]')).forEach(fill);
});
