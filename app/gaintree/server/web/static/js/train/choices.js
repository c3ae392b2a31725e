// What the user has said of each column. A choice is kept while its column is away, as it may be
// under a wrong separator, and is sent only while the column is there.

export const ROLES = ["target", "weight", "group", "time"];
const TYPES = ["ignore", "categorical", "numeric"];
const DIRECTIONS = ["increasing", "decreasing"];

export class Choices {
  columns = null; // their names, once a preview has shown them

  constructor(options) {
    const byColumn = (lists) =>
      new Map(lists.flatMap((list) => (options[list] ?? []).map((column) => [column, list])));
    this.roles = Object.fromEntries(ROLES.map((role) => [role, options[role] ?? ""]));
    [this.types, this.directions] = [byColumn(TYPES), byColumn(DIRECTIONS)];
  }

  has(column) {
    return this.columns?.includes(column) ?? true;
  }

  /** The chosen columns that the table now lacks. */
  absent() {
    const named = [...Object.values(this.roles), ...this.types.keys(), ...this.directions.keys()];
    return [...new Set(named)].filter((column) => column && !this.has(column));
  }

  query() {
    const query = Object.fromEntries([...TYPES, ...DIRECTIONS].map((list) => [list, []]));
    for (const role of ROLES) query[role] = this.has(this.roles[role]) ? this.roles[role] : "";
    const isFeature = (column) => this.has(column) && !ROLES.some((role) => query[role] === column);
    for (const [column, list] of this.types) if (isFeature(column)) query[list].push(column);
    for (const [column, list] of this.directions) {
      if (isFeature(column) && this.types.get(column) !== "ignore") query[list].push(column);
    }
    return query;
  }
}
