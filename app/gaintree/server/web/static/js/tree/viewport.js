// The window onto the drawing: it scrolls, zooms, and can be dragged with a mouse.

import { el } from "../dom.js";
import { clamp } from "../util.js";

const MIN_ZOOM = 0.1;
const MAX_ZOOM = 1.6;
const MIN_READABLE_ZOOM = 0.9;
const MAX_FITTED_ZOOM = 1.2;
const FIT_SLACK = 2; // pixels, so that rounding brings no scroll bar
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
    const { width, height } = size;
    const scale = this.#zoom;
    Object.assign(this.content.style, { width: `${width}px`, height: `${height}px`, scale });
    Object.assign(this.sizer.style, { width: `${width * scale}px`, height: `${height * scale}px` });
  }

  /** What is at the middle of the top edge stays there. */
  zoomTo(zoom) {
    const { element } = this;
    const middle = element.scrollLeft + this.width / 2 - this.sizer.offsetLeft;
    const top = element.scrollTop;
    const newZoom = clamp(zoom, MIN_ZOOM, MAX_ZOOM);
    const growth = newZoom / this.#zoom;
    this.#zoom = newZoom;
    this.resize(this.#size);
    element.scrollTo(middle * growth - this.width / 2, top * growth);
  }

  zoomBy(factor) {
    this.zoomTo(this.#zoom * factor);
  }

  /** Zoom to show it all, or with `keepReadable` as much as can still be read. */
  fit({ keepReadable = false } = {}) {
    // By the outer size, since scroll bars go once it all fits.
    const toFitWidth = (this.element.offsetWidth - FIT_SLACK) / this.#size.width;
    const toFitHeight = (this.element.offsetHeight - FIT_SLACK) / this.#size.height;
    const zoom = Math.min(MAX_FITTED_ZOOM, toFitWidth, toFitHeight);
    this.zoomTo(keepReadable ? Math.max(zoom, MIN_READABLE_ZOOM) : zoom);
  }

  /** Make a change, scrolling so that `target` stays where it is on the screen. */
  keepInPlace(target, change) {
    const before = target.getBoundingClientRect();
    change();
    if (!target.isConnected) return;
    const after = target.getBoundingClientRect();
    this.element.scrollBy(after.left - before.left, after.top - before.top);
  }

  /** Bring `target` into view. This scrolls the drawing alone, never the page. */
  reveal(target, { centered = false } = {}) {
    const frame = this.element.getBoundingClientRect();
    const box = target.getBoundingClientRect();
    const across = centered
      ? (box.left + box.right - frame.left - frame.right) / 2
      : scrollNeeded(box.left - frame.left, box.right - frame.right);
    const down = scrollNeeded(box.top - frame.top, box.bottom - frame.bottom);
    this.element.scrollBy(across, down);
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

/**
 * The least scroll along one axis that shows a box, given how far its start and its end lie past
 * the frame's. If it cannot show both, it shows the start.
 */
function scrollNeeded(startOffset, endOffset) {
  const toShowEnd = Math.max(0, endOffset + EDGE);
  return Math.min(toShowEnd, startOffset - EDGE);
}
