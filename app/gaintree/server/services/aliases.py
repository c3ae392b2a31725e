"""Pointing aliases at models, and keeping the history of that."""

from collections.abc import Collection

import orjson

from gaintree.domain.messages import quote, quote_all
from gaintree.domain.schema.schema import Names
from gaintree.errors import InvalidInputError, NotFoundError, PreconditionError
from gaintree.server.db import aliases, models
from gaintree.server.db.database import Connection, Database, Row
from gaintree.server.services.names import ALIAS, ID, time_text
from gaintree.server.services.registry import Registry, no_model
from gaintree.types import Alias, AliasMove, MovedAlias, Summary

# The ids of which an alias must name one, for a change to go ahead. `*` is any; None, no condition.
Expected = Collection[str] | None


class Aliases:
    def __init__(self, database: Database, registry: Registry) -> None:
        self.database = database
        self.registry = registry

    def every(self) -> list[Alias]:
        with self.database.transaction() as connection:
            return [_described(row) for row in aliases.every(connection)]

    def get(self, name: str) -> Alias:
        with self.database.transaction() as connection:
            return _described(_find(connection, name))

    def history(self, name: str) -> list[AliasMove]:
        with self.database.transaction() as connection:
            moves = aliases.history(connection, name) if ALIAS.fullmatch(name) else []
        if not moves:
            raise _no_alias(name)
        return [
            AliasMove(model_id=move.model_id, at=time_text(move.moved_at), key=move.key_name)
            for move in moves
        ]

    def put(
        self,
        name: str,
        model: str,
        key_name: str | None,
        expected: Expected,
        unexpected: Collection[str] = (),
    ) -> MovedAlias:
        if not ALIAS.fullmatch(name) or ID.fullmatch(name) or name == "import":
            raise InvalidInputError(
                f"{quote(name)} cannot be an alias. Use up to 64 letters, digits, dots, dashes "
                "and underscores, and neither an id nor the word import."
            )
        model_id = self.registry.resolve(model)
        with self.database.transaction() as connection:
            models.announce_change(connection)
            new_summary = models.summary(connection, model_id)
            if new_summary is None:
                raise no_model(model)
            current = aliases.find(connection, name)
            previous_id = current.model_id if current else None
            _check_expected(name, previous_id, expected, unexpected)
            if previous_id != model_id:  # a PUT that is sent twice is one move
                aliases.move(connection, name, model_id, key_name)
            old_summary = models.summary(connection, previous_id) if previous_id else None
            alias = _described(_find(connection, name))
        self.registry.refresh()
        notes = _differences(_parsed(old_summary), _parsed(new_summary)) if old_summary else []
        return MovedAlias(alias.name, alias.model_id, alias.updated_at, previous_id, notes)

    def delete(self, name: str, expected: Expected, unexpected: Collection[str] = ()) -> None:
        with self.database.transaction() as connection:
            models.announce_change(connection)
            _check_expected(name, _find(connection, name).model_id, expected, unexpected)
            aliases.delete(connection, name)
        self.registry.refresh()


def _find(connection: Connection, name: str) -> Row:
    alias = aliases.find(connection, name) if ALIAS.fullmatch(name) else None
    if alias is None:
        raise _no_alias(name)
    return alias


def _no_alias(name: str) -> NotFoundError:
    return NotFoundError(f"There is no alias {quote(name)}. GET /aliases lists them.")


def _described(row: Row) -> Alias:
    return Alias(name=row.name, model_id=row.model_id, updated_at=time_text(row.updated_at))


def _check_expected(
    name: str, model_id: str | None, expected: Expected, unexpected: Collection[str]
) -> None:
    if model_id and (model_id in unexpected or "*" in unexpected):
        raise PreconditionError(
            f"The alias {quote(name)} exists and names the model {model_id}, which If-None-Match "
            "rules out. Nothing was changed."
        )
    if expected is None:
        return
    if model_id and (model_id in expected or "*" in expected):
        return
    state = f"names the model {model_id}" if model_id else "does not exist"
    raise PreconditionError(
        f"The alias {quote(name)} {state}, which is not what If-Match expects. Nothing was "
        "changed. Look at the alias again, and then decide."
    )


def _parsed(summary: str) -> Summary:
    return Summary.from_summary(orjson.loads(summary))


def _differences(old: Summary, new: Summary) -> list[str]:
    """What may break for the callers of one model when another answers."""
    notes = []
    if old.target != new.target:
        notes.append(
            f"The new model has another target: {quote(new.target)}, where the old one had "
            f"{quote(old.target)}."
        )
    elif set(old.classes or ()) != set(new.classes or ()):
        notes.append(f"The new model answers {_answers(new)}, and the old one {_answers(old)}.")
    elif (old.positive, old.threshold) != (new.positive, new.threshold):
        notes.append(
            f"The new model has {_decision(new)}, where the old one had {_decision(old)}. The "
            "same probabilities, or a threshold sent with a request, may now give other answers."
        )
    old_columns = [feature.name for feature in old.features]
    old_columns += [column["name"] for column in old.ignored]
    known = Names(old_columns)
    needed = [feature.name for feature in new.features if feature.required]
    if lacking := [name for name in needed if known.find(name) is None]:
        notes.append(
            f"The new model needs {quote_all(lacking)}, which the old one's table lacked. "
            "A row without them is refused."
        )
    return notes


def _decision(model: Summary) -> str:
    threshold = "no threshold" if model.threshold is None else f"threshold {model.threshold:g}"
    return f"positive {quote(model.positive)} and {threshold}"


def _answers(model: Summary) -> str:
    return quote_all(model.classes) if model.classes else "a number"
