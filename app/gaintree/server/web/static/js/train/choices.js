// What the user has said of each column. A choice is kept while its column is absent, as it may be
// under a wrong separator, and is sent only while the column is there.

export const ROLES = ["target", "weight", "group", "time"]; // options that name one column
// Options that list columns:
export const TYPE_OPTIONS = ["categorical", "ordered", "numeric", "ignore"];
export const DIRECTION_OPTIONS = ["increasing", "decreasing"];
export const NO_COLUMN = "none"; // as the group or the time

export class ColumnChoices {
  columns = null; // their names, once a preview has shown them

  constructor(options) {
    this.roles = Object.fromEntries(ROLES.map((role) => [role, options[role] ?? ""]));
    this.orders = ordersByColumn(options.ordered);
    this.types = optionByColumn({ ...options, ordered: this.orders.keys() }, TYPE_OPTIONS);
    this.directions = optionByColumn(options, DIRECTION_OPTIONS);
  }

  /** Until a preview has shown the columns, any may be there. */
  #isPresent(column) {
    return this.columns === null || this.columns.includes(column);
  }

  /** What the query says for a role: its column, that there is none, or nothing. */
  #roleValue(role) {
    const column = this.roles[role];
    const saysNone = column === NO_COLUMN && (role === "group" || role === "time");
    return saysNone || this.#isPresent(column) ? column : "";
  }

  /** The chosen columns that the table now lacks. */
  absent() {
    const unmet = ROLES.filter((role) => !this.#roleValue(role)).map((role) => this.roles[role]);
    const named = [...unmet, ...this.types.keys(), ...this.directions.keys()];
    return [...new Set(named)].filter((column) => column && !this.#isPresent(column));
  }

  query() {
    const query = {};
    for (const option of [...TYPE_OPTIONS, ...DIRECTION_OPTIONS]) query[option] = [];
    for (const role of ROLES) query[role] = this.#roleValue(role);
    const withRole = ROLES.map((role) => query[role]);
    const isFeature = (column) => this.#isPresent(column) && !withRole.includes(column);
    for (const [column, option] of this.types) {
      if (isFeature(column)) query[option].push(column);
    }
    for (const [column, option] of this.directions) {
      if (isFeature(column) && this.types.get(column) !== "ignore") query[option].push(column);
    }
    query.ordered = query.ordered.map((column) => {
      const values = this.orders.get(column);
      return values ? { [column]: values } : column;
    });
    return query;
  }
}

/** For each column in `ordered`, its listed values, or null for their natural order. */
function ordersByColumn(ordered = []) {
  const entriesOf = (item) => (typeof item === "string" ? [[item, null]] : Object.entries(item));
  return new Map([ordered].flat().flatMap(entriesOf));
}

/** For each column, which of the options of these names lists it. */
function optionByColumn(options, names) {
  const byColumn = new Map();
  for (const name of names) {
    for (const column of options[name] ?? []) byColumn.set(column, name);
  }
  return byColumn;
}
