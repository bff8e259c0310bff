// A wallpaper as an output shows it, with its framing and its colours.

import { element } from '../dom.js';
import { pictureUrl } from '../picture.js';
import { state } from '../store.js';
import { boxAround, isTiled, pictureBox, place, spanOf } from './geometry.js';

/** @import { Output } from '../types.js' */
/** @import { Box } from './geometry.js' */

export function framedPicture() {
  const image = element('span');
  const frame = element('span', { class: 'framed' }, image);
  return {
    element: frame,
    /**
     * @param {Output} output
     * @param {Box} view The part of the desktop that the element stands for.
     */
    update(output, view) {
      const { flip, fill, filter, brightness, contrast, saturation, hue, blur } = output.adjustments;
      const [box, area] = [pictureBox(output), boxAround(spanOf(output))];
      const [across, down] = isTiled(output)
        ? [area.width / box.width, area.height / box.height].map(Math.ceil)
        : [1, 1];
      place(image, { ...box, width: box.width * across, height: box.height * down }, view);
      const isMirrored = (/** @type {string} */ axis) => (flip === axis || flip === 'both' ? -1 : 1);
      const radius = (100 * blur) / output.scale / view.width;
      frame.style.background = fill === 'blur' ? 'gray' : fill;
      Object.assign(image.style, {
        backgroundColor: output.spec?.startsWith('#') ? output.spec : '',
        backgroundImage: imagesOf(output.spec)
          .map((url) => `url("${url}")`)
          .join(),
        backgroundSize: `${100 / across}% ${100 / down}%`,
        scale: `${isMirrored('horizontal')} ${isMirrored('vertical')}`,
        imageRendering: filter === 'nearest' ? 'pixelated' : '',
        filter: `brightness(${brightness}) contrast(${contrast}) saturate(${saturation}) hue-rotate(${hue}deg) blur(${radius}cqw)`,
      });
    },
  };
}

/**
 * The thumbnail lies underneath, for as long as the whole picture is being drawn.
 * @param {string | null} spec
 */
function imagesOf(spec) {
  if (spec === null || spec.startsWith('#')) return [];
  const whole = `shown?${new URLSearchParams({ spec, version: state.previews.get(spec)?.key ?? '' })}`;
  return [whole, pictureUrl(spec, 'still')].filter(Boolean);
}
