"""Choosing the learner, and turning the caller's options into what it is told."""

import numpy as np

from gaintree.domain.growing.exact.params import NO_LIMIT
from gaintree.domain.growing.holdout import FEWEST_ROWS
from gaintree.domain.learners import LEARNERS
from gaintree.domain.learners.learner import Hyperparameters, Learner
from gaintree.domain.messages import quote, quote_all
from gaintree.domain.models.model import check_two_classes
from gaintree.domain.schema.features import Feature
from gaintree.domain.trees.decision import Decision, default_decision
from gaintree.domain.types import Floats, Ints
from gaintree.errors import InvalidInputError
from gaintree.library.options import TrainOptions
from gaintree.library.training.training_set import TrainingSet
from gaintree.library.training.typed_table import TypedTable


def choose_learner(typed: TypedTable, options: TrainOptions) -> Learner:
    """The one that was asked for, or its stand-in if there are too few rows to validate on."""
    asked: Learner = LEARNERS[options.algorithm]
    stand_in = asked.stand_ins.get(typed.task)
    # Whole weights count rows, and any others have a mean of 1.
    rows = typed.kept_count if typed.weights is None else round(typed.weights.sum())
    if not stand_in or rows >= FEWEST_ROWS:
        return asked
    if options.increasing or options.decreasing:
        stand_in = next(
            other for other in asked.stand_ins.values() if "increasing" in other.options
        )
    typed.notes.append(
        f"Under {FEWEST_ROWS} rows there is too little to validate on, so {asked.name} is "
        f"{stand_in.name}."
    )
    return stand_in


def decision_for(training_set: TrainingSet, options: TrainOptions) -> Decision:
    target = training_set.target
    if options.positive is not None:
        check_two_classes("positive", target)
    if options.threshold is not None:
        check_two_classes("threshold", target)

    if options.positive is not None:
        return Decision(_class_code("positive", options.positive, target), options.threshold)
    if len(target.categories) != 2:
        return Decision()
    decision = default_decision(target.categories, training_set.data.class_counts)
    if options.threshold is None:
        return decision
    decision.check_positive("threshold", target.categories)
    return decision._replace(threshold=options.threshold)


def hyperparameters_for(
    training_set: TrainingSet, options: TrainOptions, decision: Decision
) -> Hyperparameters:
    return Hyperparameters(
        class_weights=_class_weights(training_set, options),
        prune=training_set.learner.prunes_by_default if options.prune is None else options.prune,
        max_depth=options.max_depth or NO_LIMIT,
        max_leaves=options.max_leaves or NO_LIMIT,
        min_leaf=options.min_leaf,
        directions=_directions(training_set, decision),
        trees=options.trees,
        learning_rate=options.learning_rate,
        cut_penalty=options.cut_penalty is not False,
    )


def _class_weights(training_set: TrainingSet, options: TrainOptions) -> Floats:
    """A weight for each class, scaled to a mean of 1 over the rows."""
    data = training_set.data
    weights = np.ones(data.classes)
    if options.class_weight is None:
        return weights
    if not data.classes:
        raise InvalidInputError("class_weight does not apply to regression. Leave it out.")
    counts = data.class_counts
    if options.class_weight == "balanced":
        weights = 1 / counts
    else:
        for label, weight in options.class_weight.items():
            weights[_class_code("class_weight", label, training_set.target)] = weight
    return weights * (float(counts.sum()) / float(weights @ counts))


def _class_code(option: str, label: str, target: Feature) -> int:
    code = target.encode(label)
    if code >= 0:  # neither unknown nor never seen
        return int(code)
    raise InvalidInputError(
        f"{option} names {quote(label)}, but the classes are {quote_all(target.categories)}."
    )


def _directions(training_set: TrainingSet, decision: Decision) -> Ints | None:
    """The caller's directions are of the positive class, and the engine's are of the second."""
    directions = training_set.directions
    if directions is None or not training_set.target.categories:
        return directions
    check_two_classes("Among classes, increasing or decreasing", training_set.target)
    option = "increasing" if directions.max() > 0 else "decreasing"
    decision.check_positive(option, training_set.target.categories)
    return directions if decision.positive == 1 else -directions
