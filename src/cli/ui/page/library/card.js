// One scene in a grid.

import { call } from '../api.js';
import { applyScene } from '../apply.js';
import { button, element, iconButton, setAttributes, setText } from '../dom.js';
import { moveOnHover, picture } from '../picture.js';
import { outputs, state } from '../store.js';
import { KINDS, SOURCES, sentence } from '../words.js';
import { openDetails } from './details.js';
import { whyUnplayable } from './search.js';

/** @import { Scene } from '../types.js' */

/**
 * Returns a card whose picture and caption are one button.
 * @param {Scene} first
 * @param {(scene: Scene) => unknown} action
 * @param {(scene: Scene) => string} badgeText An empty text hides the badge.
 */
export function card(first, action, badgeText) {
  let scene = first;
  const frame = picture(scene.spec);
  const [title, caption] = [element('strong', { dir: 'auto' }), element('small')];
  const badge = element('span', { class: 'badge' });
  const main = button([frame, title, caption, badge], () => action(scene), { class: 'face' });
  const item = element('li', { class: 'card' }, main);
  moveOnHover(frame, item);
  return {
    element: item,
    /** @param {Scene} latest */
    update(latest) {
      scene = latest;
      const reason = whyUnplayable(scene);
      const isPartial = Boolean(state.previews.get(scene.spec)?.playability?.gaps.length);
      const facts = [KINDS[scene.type] ?? scene.type, SOURCES[scene.source], ...(isPartial ? ['Plays in part'] : [])];
      setText(title, scene.title);
      setText(caption, reason === null ? facts.join(' · ') : sentence(reason));
      setText(badge, badgeText(scene) || (reason === null ? '' : 'Cannot play'));
      item.classList.toggle('marked', badgeText(scene) !== '');
      item.classList.toggle('unplayable', reason !== null);
    },
  };
}

/**
 * A click applies the scene, or says why that cannot be.
 * @param {Scene} first
 */
export function libraryCard(first) {
  let scene = first;
  const base = card(scene, () => (scene.supported ? applyScene(scene) : openDetails(scene)), describeUse);
  const toggleFavourite = () => call('setFavourite', { scene: scene.spec, value: !scene.favourite });
  const favourite = iconButton('star', 'Favourite', toggleFavourite, { class: 'icon-button favourite' });
  const details = iconButton('more', 'Details', () => openDetails(scene), { class: 'icon-button details' });
  base.element.append(favourite, details);
  return {
    element: base.element,
    /** @param {Scene} latest */
    update(latest) {
      scene = latest;
      base.update(scene);
      setAttributes(favourite, { 'aria-pressed': scene.favourite, 'aria-label': `Favourite: ${scene.title}` });
      setAttributes(details, { 'aria-label': `Details: ${scene.title}` });
      base.element.classList.toggle('loading', isLoading(scene));
    },
  };
}

/** @param {Scene} scene */
function isLoading(scene) {
  return outputs().some((output) => output.loading === scene.spec);
}

/** @param {Scene} scene */
function describeUse(scene) {
  const numbers = outputs().flatMap((output, index) => (output.spec === scene.spec ? [index + 1] : []));
  if (isLoading(scene)) return 'Loading…';
  if (numbers.length === 0) return '';
  return numbers.length === outputs().length ? 'On show' : `On monitor ${numbers.join(', ')}`;
}
