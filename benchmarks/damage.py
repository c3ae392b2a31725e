"""5,000 damaged files of each binary format

Each is previewed or scored by a live server, which must not fail, while predictions are asked for.
"""

from benchmarks.support.measuring import duration, heading, row, serving
from tests.tables.making.damage import ORIGINALS, send_damaged


def run():
    heading("Format", "Read", "413", "422", "Predictions meanwhile", "The slowest")
    with serving() as server:
        for form in ORIGINALS:
            statuses, predictions = send_damaged(server, form, 5000)
            slowest = max(reply.elapsed for reply in predictions).total_seconds()
            counts = (*(statuses[status] for status in (200, 413, 422)), len(predictions))
            row(form, *(f"{count:,}" for count in counts), duration(slowest))
