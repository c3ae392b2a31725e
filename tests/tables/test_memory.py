"""What training keeps of a table."""

import weakref
from dataclasses import replace

from gaintree.domain.learners import LEARNERS, cart
from gaintree.library.training import train
from gaintree.library.uploads import Upload
from tests.support.models import limits, mixed_rows, to_csv


def test_the_table_is_freed_before_the_fit(monkeypatch):
    tables, alive_in_fit = [], []

    class WatchedUpload(Upload):
        def read(self, *arguments):
            table, options = super().read(*arguments)
            tables.extend(map(weakref.ref, (table, table.source, *table.columns)))
            return table, options

    def watched_fit(*arguments):
        alive_in_fit.append(any(reference() is not None for reference in tables))
        return cart.LEARNER.fit(*arguments)

    monkeypatch.setitem(LEARNERS, "cart", replace(cart.LEARNER, fit=watched_fit))
    data = to_csv(mixed_rows(200, blanks=0.05))
    train(WatchedUpload(data, [{"algorithm": "cart"}]), limits())
    assert tables and alive_in_fit and not any(alive_in_fit)
