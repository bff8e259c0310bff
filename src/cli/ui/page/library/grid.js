// A grid that has elements only for the cards in view, so that its cost does not grow with the library.

import { attempt } from '../api.js';
import { element, setAttributes } from '../dom.js';

/** @import { Scene } from '../types.js' */
/** @typedef {{ element: HTMLElement, update: (scene: Scene) => void }} Card */

/** In rem. A narrow page still gets two columns. */
const CARD_WIDTH = 13;
const GAP = 1;
const CAPTION_HEIGHT = 3.25;
const SPARE_ROWS = 2;
/** Further cards follow in the next frames, since a whole screen of new ones would be felt as a stutter. */
const MAX_NEW_CARDS_A_FRAME = 8;
const REPORT_MILLISECONDS = 100;

export class Grid {
  /** @type {Scene[]} */ #scenes = [];
  /** By the specs of their scenes. @type {Map<string, Card>} */ #cards = new Map();
  /** The index of the one card that Tab stops at. Arrow keys reach the others. */ #current = 0;
  #columns = 1;
  #rowsInView = 1;
  #reported = '';
  #reportTimer = 0;
  #nextFrame = 0;
  #makeCard;

  /**
   * @param {string} label
   * @param {(scene: Scene) => Card} makeCard
   * @param {AbortSignal} [signal] Ends the grid.
   */
  constructor(label, makeCard, signal) {
    this.#makeCard = makeCard;
    this.element = element('ul', { class: 'grid', 'aria-label': label });
    this.element.addEventListener('keydown', (event) => this.#handleKey(event));
    this.element.addEventListener('focusin', ({ target }) => {
      this.#current = Number(/** @type {Element} */ (target).closest('li')?.ariaPosInSet) - 1;
      this.#layOut();
    });
    // Any ancestor may be the one that scrolls, and scroll events do not bubble.
    addEventListener('scroll', () => this.#layOutSoon(), { capture: true, passive: true, signal });
    addEventListener('resize', () => this.#layOut(), { signal });
    new ResizeObserver(() => this.#layOutSoon()).observe(this.element);
  }

  /** @param {Scene[]} scenes */
  show(scenes) {
    const hadFocus = this.element.contains(document.activeElement);
    const currentSpec = this.#scenes[this.#current]?.spec;
    const index = hadFocus ? scenes.findIndex((scene) => scene.spec === currentSpec) : 0;
    this.#scenes = scenes;
    this.#current = Math.max(0, index < 0 ? Math.min(this.#current, scenes.length - 1) : index);
    this.#layOut();
    if (hadFocus && !this.element.contains(document.activeElement)) this.focus();
  }

  /** Brings the cards up to date, where their scenes are the same. */
  refresh() {
    this.#layOutSoon();
  }

  focus() {
    this.#cards.get(this.#scenes[this.#current]?.spec)?.element.querySelector('button')?.focus();
  }

  #layOutSoon() {
    cancelAnimationFrame(this.#nextFrame);
    this.#nextFrame = requestAnimationFrame(() => this.#layOut());
  }

  #layOut() {
    const { top, width } = this.element.getBoundingClientRect();
    if (width === 0) return;
    const rem = parseFloat(getComputedStyle(document.documentElement).fontSize);
    const gap = GAP * rem;
    const columns = Math.max(2, Math.floor((width + gap) / (CARD_WIDTH * rem + gap)));
    const cardWidth = (width + gap) / columns - gap;
    const rowHeight = (cardWidth * 9) / 16 + CAPTION_HEIGHT * rem + gap;
    const firstOfRow = (/** @type {number} */ row) => Math.min(Math.max(row, 0) * columns, this.#scenes.length);
    const [firstRow, endRow] = [Math.floor(-top / rowHeight), Math.ceil((innerHeight - top) / rowHeight)];
    const [start, end] = [firstOfRow(firstRow - SPARE_ROWS), firstOfRow(endRow + SPARE_ROWS)];
    [this.#columns, this.#rowsInView] = [columns, Math.max(1, endRow - firstRow - 2)];

    const wanted = [...range(firstOfRow(firstRow), end), ...range(start, firstOfRow(firstRow))];
    const later = wanted.filter((index) => !this.#cards.has(this.#scenes[index].spec)).slice(MAX_NEW_CARDS_A_FRAME);
    const indices = new Set(wanted.filter((index) => !later.includes(index)));
    if (later.length > 0) this.#layOutSoon();
    // The current card stays, so that scrolling does not take the focus away.
    if (this.#scenes.length > 0) indices.add(this.#current);
    this.#keepCards([...indices].sort((a, b) => a - b));
    for (const index of indices) {
      const { style } = this.#describeCard(index);
      style.width = `${cardWidth}px`;
      style.left = `${(index % columns) * (cardWidth + gap)}px`;
      style.top = `${Math.floor(index / columns) * rowHeight}px`;
    }
    this.element.style.height = `${Math.ceil(this.#scenes.length / columns) * rowHeight}px`;
    this.#report(this.#scenes.slice(firstOfRow(firstRow), end).map((scene) => scene.spec));
  }

  /**
   * Leaves exactly these cards in the list, in the order in which a screen reader should come to them.
   * @param {number[]} indices
   */
  #keepCards(indices) {
    const old = this.#cards;
    const scenes = indices.map((index) => this.#scenes[index]);
    this.#cards = new Map(scenes.map((scene) => [scene.spec, old.get(scene.spec) ?? this.#makeCard(scene)]));
    for (const [spec, card] of old) if (!this.#cards.has(spec)) card.element.remove();
    let next = this.element.firstElementChild;
    for (const card of this.#cards.values()) {
      if (card.element === next) next = next.nextElementSibling;
      else this.element.insertBefore(card.element, next);
    }
  }

  /** @param {number} index */
  #describeCard(index) {
    const scene = this.#scenes[index];
    const card = /** @type {Card} */ (this.#cards.get(scene.spec));
    card.update(scene);
    setAttributes(card.element, { 'aria-posinset': index + 1, 'aria-setsize': this.#scenes.length });
    for (const button of card.element.querySelectorAll('button')) button.tabIndex = index === this.#current ? 0 : -1;
    return card.element;
  }

  /**
   * Asks for the thumbnails in view to be drawn first.
   * @param {string[]} scenes
   */
  #report(scenes) {
    if (this.#reported === scenes.join('\n')) return;
    this.#reported = scenes.join('\n');
    clearTimeout(this.#reportTimer);
    this.#reportTimer = setTimeout(() => attempt('setInView', { scenes }), REPORT_MILLISECONDS);
  }

  /** @param {KeyboardEvent} event */
  #handleKey(event) {
    const page = this.#columns * this.#rowsInView;
    const step = new Map([
      ['ArrowLeft', -1],
      ['ArrowRight', 1],
      ['ArrowUp', -this.#columns],
      ['ArrowDown', this.#columns],
      ['PageUp', -page],
      ['PageDown', page],
      ['Home', -Infinity],
      ['End', Infinity],
    ]).get(event.key);
    if (step === undefined || event.altKey) return;
    event.preventDefault();
    this.#current = Math.max(0, Math.min(this.#current + step, this.#scenes.length - 1));
    this.#layOut();
    this.focus();
  }
}

/** @type {(start: number, end: number) => number[]} */
function range(start, end) {
  return Array.from({ length: end - start }, (_, offset) => start + offset);
}
