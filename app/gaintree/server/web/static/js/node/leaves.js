// The table of leaves: each one's rule, rows, rate and lift. The server sorts it.

import { call, modelPath } from "../api.js";
import { el, fill } from "../dom.js";
import { answer, count, counted, number, percent, times } from "../format.js";
import { probabilityName } from "../tree/palette.js";
import { alertBox, button, card, scroller, showFailure, table } from "../widgets.js";
import { conditions } from "./panel.js";

const [FIRST_ROWS, MORE_ROWS] = [10, 100];

/** `onChoose` is given the id of a leaf that is to be shown in the tree. */
export async function leavesCard(model, onChoose) {
  if (model.leaves < 2) return null;
  const { classes, positive } = model;
  const order = { sort: classes && !positive ? "rows" : "rate", descending: true };
  const rateName = classes ? `Rate${positive ? ` of ${positive}` : ""}` : "Mean";
  const sorters = Object.entries({ rows: "Rows", rate: rateName, lift: "Lift" }).map(
    ([sort, label]) => [sort, button(label, () => sortBy(sort), ".link")],
  );
  const headings = [
    "Rule",
    ...(positive ? [] : ["Answer"]),
    ...sorters.map(([, control]) => control),
    ...(classes ? [probabilityName(model)] : []),
    el("span.unseen", "In the tree"),
  ];
  const [grid, alert] = [table(headings, [], ".figures.leaves"), alertBox()];
  const [body] = grid.tBodies;
  const more = button("", () => load(body.rows.length), ".link");
  let turn = 0;

  function sortBy(sort) {
    Object.assign(order, { sort, descending: order.sort !== sort || !order.descending });
    load(0);
  }

  async function load(offset) {
    const mine = ++turn;
    const query = { ...order, offset, limit: offset ? MORE_ROWS : FIRST_ROWS };
    const page = await call(modelPath(model.id, "/leaves"), { query }).catch((error) => error);
    if (mine !== turn) return;
    showFailure(alert, page instanceof Error && page, () => load(offset));
    if (page instanceof Error) return;
    if (!offset) fill(body);
    body.append(...page.items.map(toRow));
    const way = order.descending ? "descending" : "ascending";
    for (const [sort, { parentNode }] of sorters)
      parentNode.ariaSort = sort === order.sort ? way : null;
    more.textContent = `Show more (${count(page.leaves - body.rows.length)} left)`;
    more.hidden = body.rows.length === page.leaves;
  }

  function toRow(leaf) {
    const beside = (figure, note) => [figure, el("small", note)];
    const cells = [
      !positive && answer(leaf.value),
      beside(count(leaf.rows), `${percent(leaf.share)} of all`),
      classes
        ? beside(percent(leaf.rate), `${count(leaf.count)} of ${count(leaf.rows)}`)
        : number(leaf.rate),
      leaf.lift === null ? "–" : times(leaf.lift),
      Boolean(classes) && percent(leaf.probability),
      button("Show", () => onChoose(leaf.id), ".link"),
    ];
    const data = cells.filter((cell) => cell !== false).map((cell) => el("td", cell));
    return el("tr", el("th", { scope: "row" }, conditions(leaf.rule)), data);
  }

  await load(0);
  const about = classes
    ? "The rate is what the training rows show, and the lift is that over the rate of all rows. " +
      "A prediction gives the probability."
    : "The mean is of the training rows, and the lift is that over the mean of all rows.";
  const title = `The ${counted(model.leaves, "leaf", "leaves")}`;
  return card(title, el("p.hint", about), scroller("Leaves", grid), alert, el("div", more));
}
