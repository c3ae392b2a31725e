"""The stages from a table's source to a model."""

from gaintree.domain.growing.rounding import merge_near_numbers
from gaintree.domain.models.model import Model
from gaintree.domain.progress import Progress
from gaintree.library.options import TrainOptions
from gaintree.library.sources import Reserve, ReserveBytes, TableSource, reserve_nothing
from gaintree.library.training.describing import describe
from gaintree.library.training.features import encode_features
from gaintree.library.training.fitting import Fitter
from gaintree.library.training.learners import choose_learner
from gaintree.library.training.screening import screen
from gaintree.library.training.training_set import TrainingSet, build_training_set
from gaintree.library.training.typed_table import type_columns
from gaintree.tables.options import Limits
from gaintree.tables.table import Table

# Shares of the progress. The rest is for storing the model.
_PREPARING_SHARE = 0.1
_FITTING_SHARE = 0.88


def train(
    source: TableSource,
    limits: Limits,
    reserve: Reserve = reserve_nothing,
    progress: Progress | None = None,
    reserve_bytes: ReserveBytes = reserve_nothing,
) -> Model:
    progress = progress or Progress()

    table, options = read(source, TrainOptions, limits, reserve)
    training_set = prepare(table, options, limits)
    del table  # frees the file's bytes and the columns' texts before the fit
    progress.advance(_PREPARING_SHARE)

    merge_near_numbers(training_set.data)
    fitter = Fitter(training_set, options)
    estimator, evaluation = fitter.fit(progress.part(_FITTING_SHARE), reserve_bytes)
    return describe(estimator, evaluation, fitter, source.sha256())


def read(
    source: TableSource, kind: type[TrainOptions], limits: Limits, reserve: Reserve
) -> tuple[Table, TrainOptions]:
    table, options = source.read(kind, limits)
    reserve(len(table), len(table.columns))
    return table, options


def prepare(table: Table, options: TrainOptions, limits: Limits) -> TrainingSet:
    """The stages before any model is fitted. They overwrite the table's cells.

    The learner is chosen before the features are encoded, since `id3` takes some numbers as
    categories.
    """
    typed = type_columns(table, options, limits)
    learner = choose_learner(typed, options)
    encode_features(typed, learner, options)
    groups, times = screen(typed)
    return build_training_set(typed, learner, groups, times, limits)
