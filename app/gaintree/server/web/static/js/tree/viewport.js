// The window onto the drawing: it scrolls, zooms, and can be dragged with a mouse.

import { el } from "../dom.js";

const ZOOM_RANGE = [0.1, 1.6];
const LEAST_READABLE_ZOOM = 0.9;
const MOST_FITTED_ZOOM = 1.2;
const EDGE = 48; // kept clear around an item that is scrolled into view

export class Viewport {
  #zoom = 1;
  #size = { width: 0, height: 0 };

  constructor(content) {
    this.content = content;
    // Scaling leaves an element's own box as it was, so the scroll range comes from this one.
    this.sizer = el("div.sizer", content);
    this.element = el("div.viewport", { tabindex: -1 }, this.sizer);
    this.#allowDragging();
  }

  get width() {
    return this.element.clientWidth;
  }

  resize(size) {
    this.#size = size;
    const [width, height] = [size.width, size.height];
    const scale = this.#zoom;
    Object.assign(this.content.style, { width: `${width}px`, height: `${height}px`, scale });
    Object.assign(this.sizer.style, { width: `${width * scale}px`, height: `${height * scale}px` });
  }

  zoomTo(zoom) {
    const { element } = this;
    const before = this.#zoom;
    const middle = element.scrollLeft + this.width / 2 - this.sizer.offsetLeft;
    this.#zoom = Math.min(Math.max(zoom, ZOOM_RANGE[0]), ZOOM_RANGE[1]);
    const [growth, top] = [this.#zoom / before, element.scrollTop];
    this.resize(this.#size);
    element.scrollTo(middle * growth - this.width / 2, top * growth);
  }

  zoomBy(factor) {
    this.zoomTo(this.#zoom * factor);
  }

  /** Shrink to show it all, or with `readable` as much as can still be read. */
  fit(readable = false) {
    const { width, height } = this.#size;
    // By the outer size, since scroll bars go once it all fits.
    const { offsetWidth, offsetHeight } = this.element;
    const zoom = Math.min(MOST_FITTED_ZOOM, (offsetWidth - 2) / width, (offsetHeight - 2) / height);
    this.zoomTo(readable ? Math.max(zoom, LEAST_READABLE_ZOOM) : zoom);
  }

  /** Make a change, scrolling so that `card` stays where it is on the screen. */
  holding(card, change) {
    const before = card.getBoundingClientRect();
    change();
    if (!card.isConnected) return;
    const after = card.getBoundingClientRect();
    this.element.scrollBy(after.left - before.left, after.top - before.top);
  }

  /** Scroll the drawing alone, never the page. */
  reveal(card, centered = false) {
    const [frame, box] = [this.element, card].map((each) => each.getBoundingClientRect());
    const needed = (before, after) => Math.min(before - EDGE, Math.max(0, after + EDGE));
    const across = centered
      ? (box.left + box.right - frame.left - frame.right) / 2
      : needed(box.left - frame.left, box.right - frame.right);
    this.element.scrollBy(across, needed(box.top - frame.top, box.bottom - frame.bottom));
  }

  #allowDragging() {
    const { element } = this;
    element.addEventListener("pointerdown", (event) => {
      const isOnScrollbar =
        event.target === element &&
        (event.offsetX >= element.clientWidth || event.offsetY >= element.clientHeight);
      if (event.pointerType !== "mouse" || event.button !== 0 || isOnScrollbar) return;
      if (!event.target.closest(".node")) element.setPointerCapture(event.pointerId);
    });
    element.addEventListener("pointermove", (event) => {
      if (event.pointerType === "mouse" && element.hasPointerCapture(event.pointerId)) {
        element.scrollBy(-event.movementX, -event.movementY);
      }
    });
  }
}
