// Numbers, dates and conditions as the page writes them.

const LOCALE = "en-US"; // as in the API's own sentences, which stand beside these
const EPSILON = 1e-9; // anything smaller is a rounding error

/** A count of rows. Unknown values can spread a row over branches, so it may have a fraction. */
export function count(value) {
  return value.toLocaleString(LOCALE, { maximumFractionDigits: value < 100 ? 2 : 0 });
}

/** "1 row", "2 rows". */
export function counted(value, one, many = `${one}s`) {
  return `${count(value)} ${value === 1 ? one : many}`;
}

/**
 * A share that rounds to neither all nor nothing unless it is. Without `digits` it is rounded as
 * in the server's sentences, in which a small risk keeps two digits.
 */
export function percent(share, digits = null) {
  if (share > EPSILON && share < 0.0001) return "<0.01%";
  if (share >= 0.9995 && share < 1 - EPSILON) return ">99.9%";
  const percentage = 100 * share;
  if (digits !== null) return `${percentage.toFixed(digits)}%`;
  if (share <= EPSILON) return "0%";
  if (share < 0.0995) return `${Number(percentage.toPrecision(2))}%`;
  const wouldRoundToAll = share >= 0.995 && share < 0.9995;
  const style = { maximumFractionDigits: wouldRoundToAll ? 1 : 0, roundingMode: "halfEven" };
  return `${percentage.toLocaleString(LOCALE, style)}%`;
}

export function axisPercent(share) {
  return `${number(100 * share)}%`;
}

/** A number on any scale, to about four digits. */
export function number(value, significantDigits = 4) {
  const size = Math.abs(value);
  if (size >= 1e12 || (size > 0 && size < 1e-4)) return value.toExponential(2);
  if (size >= 1000) return value.toLocaleString(LOCALE, { maximumFractionDigits: 0 });
  return value.toLocaleString(LOCALE, { maximumSignificantDigits: significantDigits });
}

/** For an axis, where there is little room. */
export function compact(value) {
  if (Math.abs(value) < 1e4) return number(value);
  return value.toLocaleString(LOCALE, { notation: "compact", maximumSignificantDigits: 4 });
}

export function times(factor) {
  return `${number(factor, factor < 10 ? 2 : 3)}×`;
}

/** An entropy, a Gini or a gain in them: three decimals, and more only if those are all zero. */
export function decimal(value) {
  if (Math.abs(value) < EPSILON) return "0.000";
  return Math.abs(value) < 0.0005 ? value.toPrecision(2) : value.toFixed(3);
}

export function answerText(value) {
  return typeof value === "number" ? number(value) : value;
}

export function dateTime(text) {
  const style = { dateStyle: "medium", timeStyle: "short" };
  return new Date(text).toLocaleString(undefined, style).replaceAll(" ", "\u00a0");
}

/** "a, b and 3 more". */
export function listed(names, most = 4) {
  const shown = names.slice(0, most);
  if (names.length > most) shown.push(`${count(names.length - most)} more`);
  return new Intl.ListFormat("en-GB").format(shown); // which has no comma before "and"
}

export function capitalized(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** A file's name without its extension, and short enough to be a model's name. */
export function fileStem(file) {
  return file.name.replace(/(\.[a-z]+)?(\.gz)?$/i, "").slice(0, 200);
}

export const ALGORITHM_NAMES = {
  auto: "Auto",
  id3: "ID3",
  c45: "C4.5",
  cart: "CART",
  forest: "Forest",
  boosting: "Boosting",
};
export const TYPE_NAMES = {
  numeric: "number",
  categorical: "category",
  ordinal: "ordered category",
  boolean: "boolean",
  date: "date",
  time: "time",
};

export function modelTitle(model) {
  return model.name || `Model of ${model.target}`;
}

/** Class weights make a probability that of a table in which the classes are that common. */
export function probabilityName(model) {
  return "class_weight" in model.options ? "Weighted probability" : "Probability";
}

export function exportName(model, extension) {
  const stem = modelTitle(model).replace(/[^\p{L}\p{N}_-]+/gu, "-");
  return `${stem.slice(0, 80)}.${extension}`;
}

/** The server's text of a condition, with ≤ and ≠. */
export function withMathSigns(text) {
  return text.replaceAll(" <= ", " ≤ ").replaceAll(" != ", " ≠ ");
}

/** A branch as it is labelled under the node that names the column: "sunny", "≤ 4.5". */
export function branchText({ feature, text }) {
  const test = withMathSigns(text).slice(feature.length + 1);
  const withoutBraces = test.replace(/^(not )?in \{(.*)\}$/s, "$1$2");
  // A whole number keeps its "=", or it would read as a count.
  return withoutBraces.replace(/^(?:= (?!-?\d+$)|is )/, "");
}
