"""C4.5's error-based pruning with subtree raising, on an explicit stack."""

import math
from typing import NamedTuple

from gaintree.domain.kernels.compiling import inline, inner, kernel
from gaintree.domain.kernels.intrinsics import AHEAD, prefetch
from gaintree.domain.kernels.layout import LEAF, THRESHOLD, WEIGHT_TOLERANCE, Routes
from gaintree.domain.kernels.trees.traversal import find_category
from gaintree.domain.types import Floats, Ids, Ints

CONFIDENCE = 0.25
Z = 0.6744897501960817  # the normal quantile of 1 - CONFIDENCE
SLACK = 0.1  # errors by which a simpler tree may be worse
NO_SPLIT = -1
UNKNOWN_KEY = -1

# A frame is one visit to a node with the instances from START to END.
NODE, START, END, CALLER, PHASE, TRIAL, HEAVIEST, FREE = range(8)
TOTAL, AS_LEAF, AS_SUBTREE = range(3)
OPEN, CHILDREN_DONE, TRIAL_DONE = range(3)


class Stack(NamedTuple):
    frames: Ints  # [frames, 8]
    errors: Floats  # [frames, 3]
    rows: Ids  # [instances] those of all open frames, the root's first
    weights: Floats
    labels: Ids
    keys: Ints  # [instances] scratch: a branch, a category or UNKNOWN_KEY
    present: Ints  # the rest are scratch by key, and zero between frames
    sizes: Ints
    key_weights: Floats


@inner
def _allowance(weight: float, errors: float) -> float:
    if errors + 0.5 >= weight:
        return max(weight - errors, 0.0)
    rate = (errors + 0.5) / weight
    spread = Z * math.sqrt(rate * (1 - rate) / weight + Z * Z / (4 * weight * weight))
    return weight * (rate + Z * Z / (2 * weight) + spread) / (1 + Z * Z / weight) - errors


@inner
def _leaf_errors(labels: Ids, weights: Floats, class_weights: Floats) -> float:
    """The errors to expect of a leaf that holds these instances."""
    weight = heaviest = run = 0.0
    for i in range(len(labels)):
        run += weights[i]
        if i + 1 == len(labels) or labels[i + 1] != labels[i]:
            run *= class_weights[labels[i]]
            weight, heaviest, run = weight + run, max(heaviest, run), 0.0
    errors = weight - heaviest
    if errors >= 1:
        return errors + _allowance(weight, errors)
    for_none = weight * (1 - math.pow(CONFIDENCE, 1 / weight))
    return errors + for_none + errors * (_allowance(weight, 1.0) - for_none)


@inline
def _find_keys(routes: Routes, split: int, values: Floats, rows: Ids, keys: Ints) -> None:
    """Each instance's side of a threshold, or its category."""
    column, threshold = values[routes.column[split]], routes.threshold[split]
    is_cut = routes.kind[split] == THRESHOLD
    for i in range(len(rows)):
        prefetch(column, rows[min(i + 2 * AHEAD, len(rows) - 1)])
        value = column[rows[i]]
        key = int(value > threshold) if is_cut else int(value)
        keys[i] = UNKNOWN_KEY if math.isnan(value) else key


@inline
def _tally_keys(stack: Stack, weights: Floats) -> tuple[int, int, float]:
    """Fill the scratch by key. Returns the keys present, the unknown instances, and the weight of
    the others."""
    n_keys = n_unknown = 0
    known_weight = 0.0
    for i in range(len(weights)):
        key = stack.keys[i]
        if key == UNKNOWN_KEY:
            n_unknown += 1
            continue
        if stack.sizes[key] == 0:
            stack.present[n_keys] = key
            n_keys += 1
        stack.sizes[key] += 1
        stack.key_weights[key] += weights[i]
        known_weight += weights[i]
    return n_keys, n_unknown, known_weight


@inline
def _push_children(
    routes: Routes, split: int, stack: Stack, top: int, free: int, n_keys: int, n_unknown: int
) -> int:
    """Open a frame for each key, with room for its instances. Returns the first free place.

    Each key's size becomes the place of its next instance.
    """
    frame, heaviest = stack.frames[top], stack.present[0]
    is_cut = routes.kind[split] == THRESHOLD
    for i in range(n_keys):
        key = stack.present[i]
        branch = key if is_cut else find_category(routes, split, float(key))
        child = stack.frames[top + 1 + i]
        child[NODE] = NO_SPLIT if branch < 0 else routes.first_child[split] + branch
        child[START], child[END] = free, free + stack.sizes[key] + n_unknown
        child[CALLER], child[PHASE], child[TRIAL] = top, OPEN, frame[TRIAL]
        stack.sizes[key] = free
        free = child[END]
        lead = stack.key_weights[key] - stack.key_weights[heaviest]
        if lead > WEIGHT_TOLERANCE or (lead >= -WEIGHT_TOLERANCE and key >= heaviest):
            heaviest = key
            frame[HEAVIEST] = child[NODE]
    return free


@inline
def _hand_out(stack: Stack, start: int, end: int, n_keys: int, known_weight: float) -> None:
    """Copy each instance to its child, or if it is unknown a share of it to each."""
    rows, weights, labels = stack.rows[start:end], stack.weights[start:end], stack.labels[start:end]
    for i in range(len(rows)):
        is_unknown = stack.keys[i] == UNKNOWN_KEY
        for j in range(n_keys if is_unknown else 1):
            key = stack.present[j] if is_unknown else stack.keys[i]
            share = stack.key_weights[key] / known_weight if is_unknown else 1.0
            at = stack.sizes[key]
            stack.rows[at], stack.labels[at] = rows[i], labels[i]
            stack.weights[at] = weights[i] * share
            stack.sizes[key] += 1
    for key in stack.present[:n_keys]:
        stack.sizes[key], stack.key_weights[key] = 0, 0.0


@kernel
def prune_and_raise(
    routes: Routes, values: Floats, class_weights: Floats, size: int, stack: Stack, split_of: Ints
) -> bool:
    """Prune by changing `split_of`: the node whose test and children each node uses, or NO_SPLIT.

    The stack starts with the `size` training instances. Returns False if it proves too small.
    A trial frame only estimates what a subtree would do with its grandparent's rows. A category
    that arrives where it has no branch makes a leaf of its own, with NO_SPLIT for a node.
    """
    frames, errors = stack.frames, stack.errors
    top, free = 0, size
    frames[0, END] = size
    while top >= 0:
        frame = frames[top]
        node, start, end = frame[NODE], frame[START], frame[END]
        split = NO_SPLIT if node == NO_SPLIT else split_of[node]
        if frame[PHASE] == OPEN:
            frame[FREE] = free
            weights = stack.weights[start:end]
            is_leaf = split == NO_SPLIT or routes.kind[split] == LEAF
            if is_leaf or not frame[TRIAL]:
                errors[top, AS_LEAF] = _leaf_errors(stack.labels[start:end], weights, class_weights)
            errors[top, TOTAL] = errors[top, AS_LEAF] if is_leaf else 0.0
            if not is_leaf:
                _find_keys(routes, split, values, stack.rows[start:end], stack.keys)
                n_keys, n_unknown, known_weight = _tally_keys(stack, weights)
                needed = end - start + n_unknown * (n_keys - 1)
                if free + needed > len(stack.rows) or top + n_keys + 1 >= len(frames):
                    return False
                free = _push_children(routes, split, stack, top, free, n_keys, n_unknown)
                _hand_out(stack, start, end, n_keys, known_weight)
                frame[PHASE] = CHILDREN_DONE
                top += n_keys
                continue
        elif not frame[TRIAL]:
            free = frame[FREE]
            if frame[PHASE] == CHILDREN_DONE:  # try the heaviest child on all these rows
                errors[top, AS_SUBTREE], errors[top, TOTAL] = errors[top, TOTAL], 0.0
                frame[PHASE] = TRIAL_DONE
                trial = frames[top + 1]
                trial[NODE], trial[START], trial[END] = frame[HEAVIEST], start, end
                trial[CALLER], trial[PHASE], trial[TRIAL] = top, OPEN, 1
                top += 1
                continue
            as_leaf, as_subtree = errors[top, AS_LEAF], errors[top, AS_SUBTREE]
            as_raised = errors[top, TOTAL]
            if as_leaf <= min(as_subtree, as_raised) + SLACK + WEIGHT_TOLERANCE:
                split_of[node] = NO_SPLIT
                errors[top, TOTAL] = as_leaf
            elif as_raised <= as_subtree + SLACK + WEIGHT_TOLERANCE:
                split_of[node] = split_of[frame[HEAVIEST]]
                frame[PHASE] = OPEN  # the raised subtree is pruned in its turn
                continue
            else:
                errors[top, TOTAL] = as_subtree
        free = frame[FREE]
        if top:
            errors[frame[CALLER], TOTAL] += errors[top, TOTAL]
        top -= 1
    return True
