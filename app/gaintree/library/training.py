"""The one training function, behind the route, the job and `gaintree.fit`."""

from dataclasses import replace
from functools import cache, partial

import numpy as np

from gaintree.domain.evaluation.cross_validation import Validation, cross_validate, validation_for
from gaintree.domain.evaluation.drift import usual_answers, with_profiles
from gaintree.domain.evaluation.findings import findings
from gaintree.domain.evaluation.ranking import leaf_cutoffs
from gaintree.domain.growing.exact.params import NO_LIMIT
from gaintree.domain.learners.learner import Hyperparameters
from gaintree.domain.messages import quote, quote_all
from gaintree.domain.models.model import Model, check_two_classes
from gaintree.domain.progress import Progress
from gaintree.domain.schema.features import Feature
from gaintree.domain.trees.decision import Decision, rarer_class
from gaintree.domain.trees.traversal import node_probabilities
from gaintree.domain.trees.tree import Tree
from gaintree.domain.types import Floats, Ints, Json
from gaintree.errors import InvalidInputError
from gaintree.library.options import TrainOptions
from gaintree.library.sources import TableSource
from gaintree.library.uploads import Reserve, reserve_nothing
from gaintree.tables.options import Limits
from gaintree.tables.preparing import Prepared, prepare
from gaintree.tables.writing import as_records

PREVIEW_ROWS = 8
_READING, _FITTING = 0.1, 0.88  # shares of the progress; storing is the rest


def train(
    source: TableSource,
    limits: Limits,
    reserve: Reserve = reserve_nothing,
    progress: Progress | None = None,
) -> Model:
    progress = progress or Progress()
    prepared, options = _read(source, limits, reserve)
    progress.advance(_READING)
    data, learner = prepared.data, prepared.learner
    decision = _decision(prepared, options)
    params = Hyperparameters(
        class_weights=_class_weights(prepared, options),
        prune=learner.prunes_by_default if options.prune is None else options.prune,
        max_depth=options.max_depth or NO_LIMIT,
        max_leaves=options.max_leaves or NO_LIMIT,
        min_leaf=options.min_leaf,
        directions=_directions(prepared, decision),
        trees=options.trees,
        learning_rate=options.learning_rate,
        cut_penalty=options.cut_penalty is not False,
    )
    validation = Validation("", [])
    if options.evaluate:
        validation = validation_for(data, prepared.structure.group, prepared.structure.time)
    evaluation, held_out, share = None, None, _FITTING / (len(validation.folds) + 1)
    fit = cache(partial(learner.fit, data, np.arange(len(data)), params, progress.part(share)))
    if validation.folds:
        classes, scoring = prepared.target.categories, progress.part(_FITTING - share)
        meanwhile = [fit] if learner.compare else []  # a search keeps only one thread busy
        evaluation, held_out = cross_validate(
            data, validation, learner, params, classes, scoring, decision, meanwhile
        )
    elif options.evaluate:
        what = "row" if len(data) == 1 else "group or time"
        prepared.notes.append(f"With one {what} there is nothing left to evaluate on.")
    in_effect: Json = {"target": prepared.target.name, "task": data.task}
    in_effect |= {"prune": params.prune} if "prune" in learner.options else {}
    given = {name: value for name, value in options if value not in (None, []) and name != "name"}
    fitted = fit()
    if evaluation and evaluation.get("cutoffs") and isinstance(fitted, Tree):
        leaves = np.flatnonzero(~fitted.splits & (fitted.n_samples > 0))
        risks = node_probabilities(fitted, leaves)[:, decision.positive]
        own = leaf_cutoffs(evaluation["cutoffs"], risks, fitted.n_samples[leaves])
        evaluation["leaf_cutoffs"] = own
    model = Model(
        (fitted,) if isinstance(fitted, Tree) else fitted,
        prepared.features,
        prepared.target,
        prepared.columns,
        learner.name,
        data.task,
        learner.criteria[data.task],
        name=options.name,
        options=given | in_effect,
        ignored=prepared.ignored,
        reading=prepared.reading,
        evaluation=evaluation,
        rows=len(data),
        decision=decision,
        is_textbook=learner.is_textbook,
        data_sha256=source.sha256(),
    )
    answers = usual_answers(model, data.values, held_out)
    notes = (*prepared.notes, *findings(model, answers))
    return replace(with_profiles(model, data.values, answers), notes=notes)


def preview(source: TableSource, limits: Limits, reserve: Reserve = reserve_nothing) -> Json:
    """How a table would be read for training, without training."""
    table, options = source.read(TrainOptions, limits)
    reserve(len(table), len(table.columns))
    rows = [list(row.values()) for part in as_records(table, PREVIEW_ROWS) for row in part]
    shown: Json = {"rows": len(table), "first_rows": rows, "reading": table.source.reading}
    shown["sheets"] = table.source.sheets
    try:
        found = prepare(table, options.for_columns(), options.for_reading(), limits)
    except InvalidInputError as error:  # the caller needs the columns to choose a way out
        columns = [{"name": name, "type": None, "ignored": None} for name in table.names]
        unknown = dict.fromkeys(("target", "task"))
        return shown | unknown | {"columns": columns, "notes": [], "problem": str(error)}
    types = {feature.name: feature.type for feature in (*found.features, found.target)}
    reasons = {column["name"]: column["reason"] for column in found.ignored}
    return shown | {
        "columns": [
            {"name": name, "type": types.get(name), "ignored": reasons.get(name)}
            for name in table.names
        ],
        "target": found.target.name,
        "task": found.data.task,
        "reading": found.reading,
        "notes": found.notes,
        "problem": None,
    }


def _read(source: TableSource, limits: Limits, reserve: Reserve) -> tuple[Prepared, TrainOptions]:
    """Apart from `train`, so that the file's bytes are freed before the fit."""
    table, options = source.read(TrainOptions, limits)
    reserve(len(table), len(table.columns))
    return prepare(table, options.for_columns(), options.for_reading(), limits), options


def _class_weights(prepared: Prepared, options: TrainOptions) -> Floats:
    data, target, given = prepared.data, prepared.target, options.class_weight
    weights = np.ones(data.classes)
    if given is None:
        return weights
    if not data.classes:
        raise InvalidInputError("class_weight does not apply to regression. Leave it out.")
    counts = data.class_counts
    if given == "balanced":
        weights = 1 / counts
    else:
        for label, weight in given.items():
            weights[_class_named("class_weight", label, target)] = weight
    return weights * (float(counts.sum()) / float(weights @ counts))


def _class_named(option: str, label: str, target: Feature) -> int:
    code = target.encode(label)
    if not code >= 0:
        raise InvalidInputError(
            f"{option} names {quote(label)}, but the classes are {quote_all(target.categories)}."
        )
    return int(code)


def _decision(prepared: Prepared, options: TrainOptions) -> Decision:
    for option in ("positive", "threshold"):
        if getattr(options, option) is not None:
            check_two_classes(option, prepared.target)
    if options.positive is not None:
        return Decision(
            _class_named("positive", options.positive, prepared.target), options.threshold
        )
    data = prepared.data
    return Decision(rarer_class(data.class_counts) if data.classes else 1, options.threshold)


def _directions(prepared: Prepared, decision: Decision) -> Ints | None:
    """The engine's are of the second class."""
    if prepared.directions is not None and prepared.data.classes:
        check_two_classes("Among classes, increasing or decreasing", prepared.target)
        return prepared.directions * (1 if decision.positive else -1)
    return prepared.directions
