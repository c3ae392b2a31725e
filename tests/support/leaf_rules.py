"""The rules that each leaf of a default tree keeps, checked on what `/tree` shows."""

import math
from collections import Counter, defaultdict

from scipy import stats

RULES = (
    "answers against its rows",
    "outside its rows' interval",
    "too small",
    "a sibling by chance",
)


def broken_rules(nodes, least_rows):
    """How many leaves break each rule."""
    broken, siblings = Counter(), defaultdict(list)
    for leaf in (node for node in nodes if not node["children"]):
        siblings[leaf["parent"]].append(leaf)
        broken["too small"] += leaf["parent"] is not None and leaf["rows"] < least_rows - 1e-6
        if counts := leaf["distribution"]:
            broken["answers against its rows"] += counts[leaf["value"]] < max(counts.values())
            broken["outside its rows' interval"] += not _probabilities_fit(leaf)
        else:
            margin = 1.96 * math.sqrt(leaf["impurity"] / leaf["rows"]) + 1e-9 * abs(leaf["mean"])
            broken["outside its rows' interval"] += abs(leaf["value"] - leaf["mean"]) > margin
    for pair in (pair for pair in siblings.values() if len(pair) == 2):
        if pair[0]["distribution"] and pair[0]["value"] == pair[1]["value"]:
            broken["a sibling by chance"] += 2 * (not _differ(*pair))
    return {rule: broken[rule] for rule in RULES}


def least_rows(rows, error, rare_share=None):
    """`error` is the tree's on new rows: the share that it gets wrong, or of the variance."""
    if rows < 500:
        return 1
    if rare_share is not None and rare_share < 1 / 3 and error > rare_share / 2:
        return 10
    return 5 if error > 0.15 else 1


def _probabilities_fit(leaf):
    """Within Wilson's 95% interval: the count is within 1.96 standard errors of its expectation."""
    rows = leaf["rows"]
    return all(
        abs(leaf["distribution"][label] - rows * p) <= 1.96 * math.sqrt(rows * p * (1 - p)) + 1e-6
        for label, p in leaf["probabilities"].items()
    )


def _differ(one, other):
    """By the G test at 5%, on the share of their answer."""
    hits = [leaf["distribution"][leaf["value"]] for leaf in (one, other)]
    misses = [one["rows"] - hits[0], other["rows"] - hits[1]]
    if not any(misses):
        return False
    test = stats.chi2_contingency([hits, misses], correction=False, lambda_="log-likelihood")
    return test.pvalue <= 0.05
