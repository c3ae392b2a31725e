// Where each item goes. A layout sets x, y, width and height on items listed parents first.

const MARGIN = 20;
const CORNER = 8;

const CARD = { narrowest: 132, widest: 300, height: 74, letter: 7.6, padding: 22 };
const ONE_LINE = 20; // letters
const GAP = 12;
const LEVEL = 134;
const DROP = 20; // from a card down to where its branches part

/** Wide enough for the longest of these names, on two lines if need be, and for the counts. */
export function cardWidth(names, rows) {
  const counts = 2 * String(rows).length + 9; // the line under the bar
  const letters = names.reduce((most, name) => Math.max(most, name.length), counts);
  const wanted = Math.max(Math.min(letters, ONE_LINE), counts, 0.6 * letters);
  const width = wanted * CARD.letter + CARD.padding;
  return Math.round(Math.min(CARD.widest, Math.max(CARD.narrowest, width)));
}

/** From the top down, with subtrees packed as closely as their outlines allow. */
export const diagram = {
  name: "diagram",

  abreast: (room, width) => Math.max(4, Math.floor((room - 2 * MARGIN + GAP) / (width + GAP))),

  place(items, _room, width) {
    const outlines = new Map(); // for each level of a subtree, its [left, right] about the root
    for (const item of items.toReversed()) {
      const merged = [];
      for (const child of item.children) {
        const outline = outlines.get(child);
        outlines.delete(child);
        const shared = outline.slice(0, merged.length);
        child.shift = shared.reduce(
          (least, [left], level) => Math.max(least, merged[level][1] - left + width + GAP),
          0,
        );
        outline.forEach(([left, right], level) => {
          merged[level] = [merged[level]?.[0] ?? left + child.shift, right + child.shift];
        });
      }
      const middle = (item.children.at(-1)?.shift ?? 0) / 2;
      for (const child of item.children) child.shift -= middle;
      outlines.set(item, [[0, 0], ...merged.map((level) => level.map((x) => x - middle))]);
    }
    const leftmost = Math.min(...outlines.get(items[0]).map(([left]) => left));
    for (const item of items) {
      const x = item.parent ? item.parent.x + item.shift : MARGIN - leftmost;
      Object.assign(item, { width, height: CARD.height, x, y: MARGIN + item.depth * LEVEL });
    }
    return extent(items, MARGIN);
  },

  link({ parent, x, y, width }) {
    const [from, to, top] = [parent.x + width / 2, x + width / 2, parent.y + parent.height];
    const bend = Math.sign(to - from) * Math.min(CORNER, Math.abs(to - from));
    return `M${from} ${top}v${DROP}H${to - bend}q${bend} 0 ${bend} ${CORNER}V${y}`;
  },
};

const ROW = { height: 76, gap: 6, indent: 16, narrowest: 230, widest: 440, margin: 10 };

/** One item to a line, for a narrow screen or a wide tree. */
export const outline = {
  name: "outline",

  abreast: () => 4,

  place(items, room) {
    items.forEach((item, index) => {
      item.x = ROW.margin + item.depth * ROW.indent;
      item.y = ROW.margin + index * (ROW.height + ROW.gap);
      item.width = Math.min(ROW.widest, Math.max(ROW.narrowest, room - item.x - ROW.margin));
      item.height = ROW.height;
    });
    return extent(items, ROW.margin);
  },

  link({ parent, x, y, height }) {
    const start = `M${parent.x + CORNER} ${parent.y + parent.height}`;
    return `${start}V${y + height / 2 - CORNER}q0 ${CORNER} ${CORNER} ${CORNER}H${x}`;
  },
};

function extent(items, margin) {
  const furthest = (edge) => items.reduce((most, item) => Math.max(most, edge(item)), 0) + margin;
  return {
    width: furthest((item) => item.x + item.width),
    height: furthest((item) => item.y + item.height),
  };
}
