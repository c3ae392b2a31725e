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
  ordered: "Read in order",
  numeric: "Read as number",
  increasing: "Only raises",
  decreasing: "Only lowers",
};

const VALUE_LABELS = {
  true: "Yes",
  false: "No",
  dmy: "day first",
  mdy: "month first",
  ymd: "year first",
};
const NAMES = Object.keys(LABELS).join("|");
// Most options are also plain words, so one counts only where a sentence uses it as an option.
const MENTION = new RegExp(
  [
    String.raw`(?<quoted>(?<!\w)'[^']*'|"[^"]*")`, // the user's own text, which stays as it is
    String.raw`\b(?<option>${NAMES})=(?<value>[\w.]*\w)`, // "header=false"
    String.raw`(?<=\b(?:[Ss]et|[Ll]ist [\w ]+ in|out with) )(?:${NAMES})\b`, // "Set sheet"
    String.raw`^(?:${NAMES})(?=:| (?:cannot|does not|applies|names|must))`, // "trees cannot"
    String.raw`\b(?:${NAMES})(?= (?:changes|overrides) th)`, // "task overrides this"
    String.raw`(?<=\bor )skip\b`,
    String.raw`\b(?=[a-z]+_)(?:${NAMES})\b`, // a name with an underscore is never a plain word
    String.raw`\b(?:dmy|mdy|ymd)\b`,
  ].join("|"),
  "g",
);
// A sentence of advice for those who call the API themselves.
const API_ADVICE = / (?:GET \/|curl's -d|Send one as|evaluation\.cutoffs).*?(?:\.(?= |$)|$)/g;

/** The text for the page, and the options that it speaks of. */
export function rewordedWithOptions(message) {
  const options = [];
  const text = message.replace(API_ADVICE, "").replace(MENTION, (mention, ...details) => {
    const { quoted, option, value } = details.at(-1); // the named groups come last
    if (quoted) return quoted;
    if (Object.hasOwn(VALUE_LABELS, mention)) return VALUE_LABELS[mention];
    if (option) {
      options.push(option);
      return `“${LABELS[option]}: ${valueLabel(value)}”`;
    }
    options.push(mention);
    return `“${LABELS[mention]}”`;
  });
  return { text, options };
}

function valueLabel(value) {
  return Object.hasOwn(VALUE_LABELS, value) ? VALUE_LABELS[value] : value;
}

export function reworded(message) {
  if (message === "It is listed in ignore.") return "You chose so.";
  return rewordedWithOptions(message).text;
}
