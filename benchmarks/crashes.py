"""50 rounds of `kill -9` during concurrent training

Every promised model must be there and predict; every job must end in one model or a stated failure.
"""

from benchmarks.support.measuring import heading, row, serving
from tests.production.crashes import crash_repeatedly
from tests.support.processes import Postgres


def run():
    heading(
        "Database", "Models with a 201, all whole", "Jobs with a 202, all ended", "Of those, failed"
    )
    cluster = Postgres()
    try:
        for name, url in (("SQLite", "sqlite:///test.db"), ("PostgreSQL", cluster.new_database())):
            with serving(database_url=url, worker_timeout=2) as server:
                row(name, *crash_repeatedly(server, rounds=50))
    finally:
        cluster.close()
