// The server's sentences in the page's words: an option goes by the label of its field.

export const LABELS = {
  target: "Column to predict",
  algorithm: "Algorithm",
  name: "Name",
  task: "Task",
  max_depth: "Greatest depth",
  max_leaves: "Most leaves",
  min_leaf: "Fewest rows per leaf",
  trees: "Trees",
  learning_rate: "Learning rate",
  prune: "Prune",
  cut_penalty: "Penalise many cuts",
  class_weight: "Class weights",
  positive: "Class to look for",
  threshold: "Cut-off",
  evaluate: "Score on unseen rows",
  weight: "Row weights",
  group: "Keep together by",
  time: "Validate forward by",
  separator: "Separator",
  header: "First line holds names",
  skip: "Rows to skip",
  sheet: "Sheet",
  encoding: "Encoding",
  decimal: "Decimal mark",
  date_order: "Date order",
  missing: "Also unknown",
  case_sensitive: "Case-sensitive",
  ignore: "Leave out",
  categorical: "Read as category",
  numeric: "Read as number",
  increasing: "Only raises",
  decreasing: "Only lowers",
};

const VALUES = {
  true: "Yes",
  false: "No",
  dmy: "day first",
  mdy: "month first",
  ymd: "year first",
};
const NAMES = Object.keys(LABELS).join("|");
// Most options are also plain words, so one counts only where a sentence uses it as an option.
const OPTION = new RegExp(
  [
    String.raw`(?<quoted>(?<!\w)'[^']*'|"[^"]*")`, // the user's own text
    String.raw`\b(?<set>${NAMES})=(?<value>[\w.]*\w)`,
    String.raw`(?<=\b(?:[Ss]et|[Ll]ist [\w ]+ in|out with) )(?:${NAMES})\b`,
    String.raw`^(?:${NAMES})(?=:| (?:cannot|does not|applies|names|must))`,
    String.raw`\b(?:${NAMES})(?= (?:changes|overrides) th)`,
    String.raw`(?<=\bor )skip\b|\b(?=[a-z]+_)(?:${NAMES})\b|\b(?:dmy|mdy|ymd)\b`,
  ].join("|"),
  "g",
);
// Advice for those who call the API themselves.
const FOR_CALLERS = / (?:GET \/|curl's -d|Send one as|evaluation\.cutoffs).*?(?:\.(?= |$)|$)/g;

/** The text for the page, and the options that it speaks of. */
export function inPlainWords(message) {
  const options = [];
  const text = message.replace(FOR_CALLERS, "").replace(OPTION, (found, ...rest) => {
    const { quoted, set, value } = rest.at(-1);
    if (quoted) return quoted;
    if (Object.hasOwn(VALUES, found)) return VALUES[found];
    options.push(set ?? found);
    if (!set) return `“${LABELS[found]}”`;
    return `“${LABELS[set]}: ${Object.hasOwn(VALUES, value) ? VALUES[value] : value}”`;
  });
  return { text, options };
}

export function plainly(message) {
  if (message === "It is listed in ignore.") return "You chose so.";
  return inPlainWords(message).text;
}
