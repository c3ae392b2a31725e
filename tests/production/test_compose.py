"""The variables of docker-compose.yml, given to a server and a PostgreSQL that asks a password."""

import re
from pathlib import Path

import psycopg
import pytest
import sqlalchemy as sa
import yaml
from psycopg import sql

from gaintree.errors import InvalidInputError
from gaintree.server.db.database import Database
from tests.support.models import TENNIS
from tests.support.needs import ROOT
from tests.support.processes import environment, until

PASSWORD = "p@ssword :/?#%41[]&=+$'\"\\é"


def variables_of(service):
    """As Compose fills them in, when only POSTGRES_PASSWORD is set."""

    def filled(found):
        return PASSWORD if found["name"] == "POSTGRES_PASSWORD" else found["default"]

    compose = yaml.safe_load((ROOT / "docker-compose.yml").read_text())
    return {
        name: re.sub(r"\${(?P<name>\w+):-(?P<default>.*?)}", filled, value)
        for name, value in compose["services"][service]["environment"].items()
    }


def is_refused(url):
    try:
        psycopg.connect(url).close()
    except psycopg.OperationalError:
        return True
    return False


def ask_for_password(url, password):
    """In this database alone. The others trust any caller."""
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(sql.SQL("ALTER ROLE gaintree PASSWORD {}").format(password))
        rules = Path(*connection.execute("SHOW hba_file").fetchone())
        rule = f"host {connection.info.dbname} all 127.0.0.1/32 scram-sha-256\n"
        rules.write_text(rule + rules.read_text())
        connection.execute("SELECT pg_reload_conf()")
    until(lambda: is_refused(url))


def test_the_password_may_hold_any_character(postgres, start_server):
    url = postgres.new_database()
    ask_for_password(url, variables_of("database")["POSTGRES_PASSWORD"])
    variables, local = variables_of("gaintree"), sa.make_url(url)
    assert variables == variables_of("worker")
    variables["GAINTREE_DATABASE_URL"] = variables["GAINTREE_DATABASE_URL"].replace(
        "@database/gaintree", f"@127.0.0.1:{local.port}/{local.database}"
    )
    http = start_server(env=environment() | variables).http
    job = http.post("/jobs?algorithm=id3", content=TENNIS).headers["location"]
    until(lambda: http.get(job).json()["status"] == "succeeded")


@pytest.mark.parametrize("password", ["p@ssword", "p@ss/word", "p@ss:word"])
def test_an_address_whose_password_is_not_escaped_is_refused_and_not_shown(password):
    with pytest.raises(InvalidInputError, match="write @ as %40") as refusal:
        Database(f"postgresql://gaintree:{password}@localhost/gaintree")
    assert password not in str(refusal.value)
