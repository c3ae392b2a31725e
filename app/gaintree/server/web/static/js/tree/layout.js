// Where each item goes, in pixels. There are two layouts, `diagram` and `outline`, each with:
// - `maxAbreast(space)`: how many nodes the first view may have side by side;
// - `place(items, space)`: sets x, y, width and height on items listed parents first, and gives
//   the size of the drawing;
// - `link(item)`: the SVG path from an item's parent to it.
// `space` is `{viewWidth, nodeWidth}`.

import { clamp } from "../util.js";

const CORNER_RADIUS = 8;
const FEWEST_ABREAST = 4;

const NODE = { minWidth: 132, maxWidth: 300, height: 74, letterWidth: 7.6, padding: 22 };
const LETTERS_ON_ONE_LINE = 20;
const SHARE_ON_LONGER_LINE = 0.6; // of a name that takes two lines
const DIAGRAM = {
  margin: 20,
  gap: 12,
  levelHeight: 134,
  stemHeight: 20, // from a node down to where its branches part
};
const OUTLINE = { margin: 10, gap: 6, indent: 16, height: 76, minWidth: 230, maxWidth: 440 };

/** Wide enough for the longest of these names, on two lines if need be, and for the counts. */
export function nodeWidthFor(names, rows) {
  // The line under the bar has two counts, and nine letters for "of" and a percentage.
  const countLetters = 2 * String(rows).length + 9;
  const nameLetters = names.reduce((longest, name) => Math.max(longest, name.length), 0);
  const letters = Math.max(
    countLetters,
    Math.min(nameLetters, LETTERS_ON_ONE_LINE),
    SHARE_ON_LONGER_LINE * nameLetters,
  );
  const width = letters * NODE.letterWidth + NODE.padding;
  return Math.round(clamp(width, NODE.minWidth, NODE.maxWidth));
}

/** From the top down, with subtrees packed as closely as their contours allow. */
export const diagram = {
  name: "diagram",

  maxAbreast({ viewWidth, nodeWidth }) {
    const { margin, gap } = DIAGRAM;
    const fitting = Math.floor((viewWidth - 2 * margin + gap) / (nodeWidth + gap));
    return Math.max(FEWEST_ABREAST, fitting);
  },

  place(items, { nodeWidth }) {
    const contours = new Map();
    for (const item of items.toReversed()) {
      contours.set(item, packChildren(item, contours, nodeWidth));
      for (const child of item.children) contours.delete(child);
    }
    const leftmost = Math.min(...contours.get(items[0]).map(({ left }) => left));
    for (const item of items) {
      item.x = item.parent ? item.parent.x + item.offset : DIAGRAM.margin - leftmost;
      item.y = DIAGRAM.margin + item.depth * DIAGRAM.levelHeight;
      item.width = nodeWidth;
      item.height = NODE.height;
    }
    return drawingSize(items, DIAGRAM.margin);
  },

  /** Down, across, round a corner, and down again. */
  link({ parent, x, y, width }) {
    const fromX = parent.x + width / 2;
    const fromY = parent.y + parent.height;
    const toX = x + width / 2;
    const bend = clamp(toX - fromX, -CORNER_RADIUS, CORNER_RADIUS);
    const corner = `q${bend} 0 ${bend} ${CORNER_RADIUS}`;
    return `M${fromX} ${fromY}v${DIAGRAM.stemHeight}H${toX - bend}${corner}V${y}`;
  },
};

/**
 * Set each child's `offset` from its parent's x, and give the parent's contour. A subtree's contour
 * is, for each of its levels, the x of the `left` and `right` outermost nodes, from its root's x.
 */
function packChildren(parent, contours, nodeWidth) {
  const packed = []; // the contour of the children so far, from the first one's x
  for (const child of parent.children) {
    const contour = contours.get(child);
    const sharedLevels = Math.min(contour.length, packed.length);
    child.offset = 0;
    for (let level = 0; level < sharedLevels; level++) {
      const clear = packed[level].right - contour[level].left + nodeWidth + DIAGRAM.gap;
      child.offset = Math.max(child.offset, clear);
    }
    for (const [level, { left, right }] of contour.entries()) {
      if (level < sharedLevels) packed[level].right = right + child.offset;
      else packed.push({ left: left + child.offset, right: right + child.offset });
    }
  }
  // The parent stands midway between its first child and its last.
  const middle = (parent.children.at(-1)?.offset ?? 0) / 2;
  for (const child of parent.children) child.offset -= middle;
  const below = packed.map(({ left, right }) => ({ left: left - middle, right: right - middle }));
  return [{ left: 0, right: 0 }, ...below];
}

/** One item to a line, for a narrow screen or a wide tree. */
export const outline = {
  name: "outline",

  maxAbreast: () => FEWEST_ABREAST,

  place(items, { viewWidth }) {
    const { margin, gap, indent, height, minWidth, maxWidth } = OUTLINE;
    for (const [index, item] of items.entries()) {
      item.x = margin + item.depth * indent;
      item.y = margin + index * (height + gap);
      item.width = clamp(viewWidth - item.x - margin, minWidth, maxWidth);
      item.height = height;
    }
    return drawingSize(items, margin);
  },

  /** Down, round a corner, and across. */
  link({ parent, x, y, height }) {
    const start = `M${parent.x + CORNER_RADIUS} ${parent.y + parent.height}`;
    const corner = `q0 ${CORNER_RADIUS} ${CORNER_RADIUS} ${CORNER_RADIUS}`;
    return `${start}V${y + height / 2 - CORNER_RADIUS}${corner}H${x}`;
  },
};

function drawingSize(items, margin) {
  let right = 0;
  let bottom = 0;
  for (const item of items) {
    right = Math.max(right, item.x + item.width);
    bottom = Math.max(bottom, item.y + item.height);
  }
  return { width: right + margin, height: bottom + margin };
}
