// What each algorithm takes and does. page.py writes the server's own list into index.html.

const LEARNERS = JSON.parse(document.getElementById("learners").textContent);

/** A learner lists only the options that some other learner refuses. All take the rest. */
export function takesOption(algorithm, option) {
  const isRestricted = Object.values(LEARNERS).some((learner) => learner.options.includes(option));
  return !isRestricted || LEARNERS[algorithm].options.includes(option);
}

export function prunesByDefault(algorithm) {
  return LEARNERS[algorithm].prunes_by_default;
}

export function isEnsemble(model) {
  return takesOption(model.algorithm, "trees");
}

/** Whether the model is shown as the books show it: leaves by their class, the working first. */
export function isTextbook(model) {
  return LEARNERS[model.algorithm].is_textbook;
}
