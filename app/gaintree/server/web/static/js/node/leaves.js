// The table of leaves: each one's rule, rows, rate and lift. The server sorts it.

import { alertBox, clearFailure, showFailure } from "../alerts.js";
import { modelPath, requestJson } from "../api.js";
import { el } from "../dom.js";
import { answerText, count, counted, number, percent, probabilityName, times } from "../format.js";
import { settled } from "../util.js";
import { button, card, scroller, table, tableRow } from "../widgets.js";
import { conditionList } from "./panel.js";

const FIRST_ROWS = 10;
const MORE_ROWS = 100;

/** `onChoose` is given the id of a leaf that is to be shown in the tree. */
export async function leavesCard(model, onChoose) {
  if (model.leaves < 2) return null;
  const isMulticlass = model.classes && !model.positive;
  const order = { sort: isMulticlass ? "rows" : "rate", descending: true };
  const sortButtons = {
    rows: button("Rows", () => sortBy("rows"), ".link"),
    rate: button(rateHeading(model), () => sortBy("rate"), ".link"),
    lift: button("Lift", () => sortBy("lift"), ".link"),
  };
  const grid = table(headings(model, sortButtons), [], ".figures.leaves");
  const body = grid.tBodies[0];
  const alert = alertBox();
  const more = button("", () => load(body.rows.length), ".link");
  let latestRequest = 0;

  function sortBy(sort) {
    order.descending = sort === order.sort ? !order.descending : true;
    order.sort = sort;
    load(0);
  }

  async function load(offset) {
    const thisRequest = ++latestRequest;
    const query = { ...order, offset, limit: offset === 0 ? FIRST_ROWS : MORE_ROWS };
    const { value: page, error } = await settled(
      requestJson(modelPath(model.id, "/leaves"), { query }),
    );
    if (thisRequest !== latestRequest) return;
    if (error) {
      showFailure(alert, error, () => load(offset));
      return;
    }
    clearFailure(alert);
    if (offset === 0) body.replaceChildren();
    body.append(...page.items.map((leaf) => leafRow(leaf, model, onChoose)));
    const direction = order.descending ? "descending" : "ascending";
    for (const [sort, control] of Object.entries(sortButtons)) {
      control.closest("th").ariaSort = sort === order.sort ? direction : null;
    }
    more.textContent = `Show more (${count(page.leaves - body.rows.length)} left)`;
    more.hidden = body.rows.length === page.leaves;
  }

  await load(0);
  const about = model.classes
    ? "The rate is what the training rows show, and the lift is that over the rate of all rows. " +
      "A prediction gives the probability."
    : "The mean is of the training rows, and the lift is that over the mean of all rows.";
  const title = `The ${counted(model.leaves, "leaf", "leaves")}`;
  return card(title, el("p.hint", about), scroller("Leaves", grid), alert, el("div", more));
}

function rateHeading({ classes, positive }) {
  if (positive) return `Rate of ${positive}`;
  return classes ? "Rate" : "Mean";
}

function headings(model, sortButtons) {
  const cells = ["Rule"];
  if (!model.positive) cells.push("Answer");
  cells.push(sortButtons.rows, sortButtons.rate, sortButtons.lift);
  if (model.classes) cells.push(probabilityName(model));
  cells.push(el("span.visually-hidden", "In the tree"));
  return cells;
}

function leafRow(leaf, model, onChoose) {
  const rows = [count(leaf.rows), el("small", `${percent(leaf.share)} of all`)];
  const rate = model.classes
    ? [percent(leaf.rate), el("small", `${count(leaf.count)} of ${count(leaf.rows)}`)]
    : number(leaf.rate);
  const lift = leaf.lift === null ? "–" : times(leaf.lift);
  const cells = [];
  if (!model.positive) cells.push(answerText(leaf.value));
  cells.push(rows, rate, lift);
  if (model.classes) cells.push(percent(leaf.probability));
  cells.push(button("Show", () => onChoose(leaf.id), ".link"));
  return tableRow(conditionList(leaf.rule), ...cells);
}
