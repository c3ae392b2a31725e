"""What training claims of the memory. `scripts/benchmark memory` sets that against real peaks."""

import pytest

from gaintree.domain.learners import forest
from gaintree.errors import BusyError
from gaintree.exports import export
from gaintree.library.training import train
from gaintree.library.uploads import Upload
from gaintree.server.services.capacity import Capacity
from tests.support.models import TENNIS, limits, mixed_rows, to_csv

TABLE = to_csv(mixed_rows(1000, classes=0))


class ClaimedError(Exception):
    """Ends the training at its first claim."""


def first_claim(table=TABLE, **options):
    def stop(size):
        raise ClaimedError(size)

    with pytest.raises(ClaimedError) as caught:
        train(Upload(table, [options]), limits(), reserve_bytes=stop)
    return caught.value.args[0]


def test_the_claim_counts_the_algorithm_its_options_and_the_classes():
    assert first_claim(algorithm="cart") > first_claim(algorithm="cart", prune=False)
    few, many = (first_claim(algorithm="boosting", trees=trees) for trees in (10, 5000))
    assert many > 10 * few
    few, many = (first_claim(to_csv(mixed_rows(1000, classes=n)), algorithm="cart") for n in (2, 8))
    assert many > few


def test_a_forests_claim_covers_the_model_that_it_grows_and_its_document():
    claims = []
    options = {"algorithm": "forest", "min_leaf": 1, "evaluate": False}
    model = train(Upload(TABLE, [options]), limits(), reserve_bytes=claims.append)
    held = model.estimator.nbytes + 3 * len(export(model, "json"))
    assert held < max(claims) < 4 * held


def test_a_forest_that_others_leave_no_memory_for_is_refused_before_its_folds(monkeypatch):
    monkeypatch.setattr(forest, "ensemble_of", lambda *_: pytest.fail("A fold was fitted."))
    capacity = Capacity(max_fits=2, memory=100_000_000)
    upload = Upload(TABLE, [{"algorithm": "forest", "trees": 5000}])
    with capacity.claim() as other, capacity.claim() as claim:
        other.for_bytes(10_000_000)
        with pytest.raises(BusyError, match="GAINTREE_MEMORY_BYTES"):
            train(upload, limits(), claim.for_table, claim.progress, claim.for_bytes)
    assert capacity.held == 0


def test_a_tiny_table_is_trained_on_though_others_hold_all_the_memory():
    capacity = Capacity(max_fits=2, memory=1)
    with capacity.claim() as other, capacity.claim() as claim:
        other.for_bytes(10**9)
        model = train(Upload(TENNIS), limits(), claim.for_table, claim.progress, claim.for_bytes)
    assert model.rows == 14
