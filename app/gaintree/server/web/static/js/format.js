// Numbers, dates and conditions as the page writes them.

const LOCALE = "en-US"; // as in the API's own sentences, which stand beside these

/** A count of rows. Unknown values can spread a row over branches, so it may have a fraction. */
export function count(value) {
  return value.toLocaleString(LOCALE, { maximumFractionDigits: value < 100 ? 2 : 0 });
}

export function counted(value, one, many = `${one}s`) {
  return `${count(value)} ${value === 1 ? one : many}`;
}

/** A share that rounds to neither all nor nothing unless it is. */
export function percent(share, digits = 0) {
  const step = 10 ** -digits;
  const text = (share * 100).toFixed(digits);
  if (Number(text) === 100 && share < 1 - 1e-9) return `>${100 - step}%`;
  if (Number(text) === 0 && share > 1e-9) return `<${step}%`;
  return `${text}%`;
}

/** A number on any scale, to about four digits. */
export function number(value) {
  const size = Math.abs(value);
  if (size >= 1e12 || (size > 0 && size < 1e-4)) return value.toExponential(2);
  const digits = size >= 1000 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 4 };
  return value.toLocaleString(LOCALE, digits);
}

/** An entropy, a Gini or a gain in them: three decimals, and more only if those are all zero. */
export function decimal(value) {
  if (Math.abs(value) < 1e-9) return "0.000";
  return Math.abs(value) < 0.0005 ? value.toPrecision(2) : value.toFixed(3);
}

export function answer(value) {
  return typeof value === "number" ? number(value) : value;
}

export function moment(text) {
  const style = { dateStyle: "medium", timeStyle: "short" };
  return new Date(text).toLocaleString(undefined, style).replaceAll(" ", "\u00a0");
}

export function listed(names, most = 4) {
  const shown = names.slice(0, most);
  if (names.length > most) shown.push(`${count(names.length - most)} more`);
  return new Intl.ListFormat("en-GB").format(shown);
}

export function sentence(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function fileStem(file) {
  return file.name.replace(/(\.[a-z]+)?(\.gz)?$/i, "").slice(0, 200);
}

export const ALGORITHMS = { auto: "Auto", id3: "ID3", c45: "C4.5", cart: "CART" };
export const TYPES = {
  numeric: "number",
  categorical: "category",
  boolean: "boolean",
  date: "date",
  time: "time",
};

export function modelTitle(model) {
  return model.name || `Tree for ${model.target}`;
}

const SIGNS = { "<=": "≤", ">": ">", "=": "=" };

/** A branch in full: "outlook = sunny". */
export function conditionText({ feature, op, value }, mostLabels = 30) {
  if (op in SIGNS) return `${feature} ${SIGNS[op]} ${value}`;
  if (!Array.isArray(value)) return `${feature} ${op}`;
  if (value.length === 1) return `${feature} ${op === "in" ? "=" : "≠"} ${value[0]}`;
  const labels = value.slice(0, mostLabels);
  if (value.length > mostLabels) labels.push(`${count(value.length - mostLabels)} more`);
  return `${feature} ${op} {${labels.join(", ")}}`;
}

const BRANCH_LETTERS = 34;

/** A branch as it is labelled under the node that names the column: "sunny", "≤ 4.5". */
export function branchText({ op, value }) {
  if (op === "=") return value;
  if (op in SIGNS) return `${SIGNS[op]} ${value}`;
  if (op === "not in") return value.length === 1 ? `not ${value[0]}` : "any other";
  if (op !== "in") return op.replace("is ", "");
  const all = value.join(", ");
  if (value.length === 1 || all.length <= BRANCH_LETTERS) return all;
  return `${value[0]} or\u00a0${count(value.length - 1)}\u00a0more`;
}
