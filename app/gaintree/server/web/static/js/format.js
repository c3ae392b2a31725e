// Numbers, dates and conditions as the page writes them.

const LOCALE = "en-US"; // as in the API's own sentences, which stand beside these

/** A count of rows. Unknown values can spread a row over branches, so it may have a fraction. */
export function count(value) {
  return value.toLocaleString(LOCALE, { maximumFractionDigits: value < 100 ? 2 : 0 });
}

export function counted(value, one, many = `${one}s`) {
  return `${count(value)} ${value === 1 ? one : many}`;
}

/**
 * A share that rounds to neither all nor nothing unless it is. Without `digits` it is rounded as
 * in the server's sentences, in which a small risk keeps two digits.
 */
export function percent(share, digits = null) {
  if (share > 1e-9 && share < 1e-4) return "<0.01%";
  if (share >= 0.9995 && share < 1 - 1e-9) return ">99.9%";
  if (digits !== null) return `${(100 * share).toFixed(digits)}%`;
  if (share < 0.0995) return `${share > 1e-9 ? Number((100 * share).toPrecision(2)) : 0}%`;
  const places = share >= 0.995 && share < 0.9995 ? 1 : 0;
  const style = { maximumFractionDigits: places, roundingMode: "halfEven" };
  return `${(100 * share).toLocaleString(LOCALE, style)}%`;
}

/** A number on any scale, to about four digits. */
export function number(value, most = 4) {
  const size = Math.abs(value);
  if (size >= 1e12 || (size > 0 && size < 1e-4)) return value.toExponential(2);
  const digits = size >= 1000 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: most };
  return value.toLocaleString(LOCALE, digits);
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

export const ALGORITHMS = {
  auto: "Auto",
  id3: "ID3",
  c45: "C4.5",
  cart: "CART",
  forest: "Forest",
  boosting: "Boosting",
};
export const TYPES = {
  numeric: "number",
  categorical: "category",
  boolean: "boolean",
  date: "date",
  time: "time",
};

export function modelTitle(model) {
  return model.name || `Model of ${model.target}`;
}

export function exportName(model, ending) {
  const stem = modelTitle(model).replace(/[^\p{L}\p{N}_-]+/gu, "-");
  return `${stem.slice(0, 80)}.${ending}`;
}

/** The server's text of a condition, with the signs of print. */
export function signs(text) {
  return text.replaceAll(" <= ", " ≤ ").replaceAll(" != ", " ≠ ");
}

/** A branch as it is labelled under the node that names the column: "sunny", "≤ 4.5". */
export function branchText({ feature, text }) {
  return signs(text)
    .slice(feature.length + 1)
    .replace(/^(?:in|(not) in) \{(.*)\}$/s, (_, not, values) => (not ? `not ${values}` : values))
    .replace(/^(?:= (?!-?\d+$)|is )/, "");
}
