"""Checking in full the model of a document that came from elsewhere."""

import numpy as np

from gaintree.domain.messages import quote
from gaintree.domain.models.model import Model, check_two_classes
from gaintree.domain.models.serialization.checking import (
    check_ensemble,
    check_moments,
    check_tree,
    require,
)
from gaintree.domain.models.serialization.evaluation import check_evaluation
from gaintree.domain.models.serialization.paths import check_paths
from gaintree.domain.schema.features import Feature
from gaintree.domain.schema.profiles import Profile
from gaintree.domain.schema.text import UNKNOWN, category_key, tidy
from gaintree.domain.types import Json
from gaintree.errors import InvalidInputError


def check_model(model: Model, document: Json) -> None:
    if model.ensemble:
        check_ensemble(model.ensemble, model.features, len(model.classes))
    else:
        check_tree(model.tree, model.features, len(model.classes))
        agrees = np.array_equal(document["tree"]["children"], model.tree.splits.n_children)
        require(agrees, "a node's children do not fit its kind")
    check_paths(model.estimator.splits, model.features)
    _check_names(model)
    for feature in (*model.features, model.target):
        _check_categories(feature)
    if model.decision.threshold is not None or document.get("positive") is not None:
        check_two_classes("A document's positive or threshold", model.target)
        if document.get("positive") != model.positive:
            raise InvalidInputError("The document's positive is not one of its classes.")
    if not _profiles_fit(model):
        raise InvalidInputError("The document's profiles do not fit its features.")
    check_evaluation(model)


def _check_names(model: Model) -> None:
    names, columns = {feature.name for feature in model.features}, set(model.columns)
    are_distinct = len(names) == len(model.features) and len(columns) == len(model.columns)
    is_target = model.target.name not in columns and model.target.type not in ("date", "time")
    if not (are_distinct and names <= columns and is_target):
        raise InvalidInputError("The document's target, features and columns do not agree.")


def _check_categories(feature: Feature) -> None:
    labels = feature.categories
    keys = {category_key(label, feature.case_sensitive) for label in labels}
    are_tidy = all(
        label == tidy(label) and label not in UNKNOWN and label.lower() not in feature.blanks
        for label in labels
    )
    if bool(labels) != feature.has_labels or len(keys) < len(labels) or not are_tidy:
        raise InvalidInputError(
            f"The categories of {quote(feature.name)} do not fit its type, or are not distinct."
        )


def _profiles_fit(model: Model) -> bool:
    """There is one for each feature and one for the answers, or in an old document none."""
    if not model.profiles:
        return not any(feature.flag for feature in model.features)
    return (
        len(model.profiles) == len(model.features) + 1
        and all(map(_is_whole, model.profiles))
        and all(map(_describes, model.profiles, model.features))
    )


def _is_whole(profile: Profile) -> bool:
    return (
        len(profile.counts) == len(profile.edges) + 2
        and len(profile.held_out_counts) in (0, len(profile.counts))
        and list(profile.edges) == sorted(profile.edges)
        and profile.low <= profile.high
    )


def _describes(profile: Profile, feature: Feature) -> bool:
    check_moments(feature, np.array([profile.low, profile.high, *profile.edges]))
    if feature.flag and (feature.type != "numeric" or feature.flag != (profile.low, profile.high)):
        return False
    codes = (profile.low, profile.high, *profile.edges) if feature.has_labels else ()
    are_codes = all(0 <= code < len(feature.categories) for code in codes)
    return are_codes and profile.is_ordered == feature.is_ordered
