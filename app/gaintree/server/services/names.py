"""Ids, times and cursors as callers see them."""

import re
import secrets
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from gaintree.errors import InvalidInputError

# Stands for the newest model or job with this name, so that the examples in /docs run as they are.
EXAMPLE = "example"
ID = re.compile(r"[0-9a-f]{24}")
ALIAS = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}")
_CURSOR = re.compile(rf"([0-9]{{1,18}})-({ID.pattern})")


def new_id() -> str:
    return secrets.token_hex(12)


def time_text(microseconds: int) -> str:
    moment = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(microseconds=microseconds)
    return moment.strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def paged(
    fetch: Callable[[int, tuple[int, str] | None], Sequence[Any]], limit: int, cursor: str | None
) -> tuple[Sequence[Any], str | None]:
    """A page of rows, and the cursor of the next if there is one."""
    rows = fetch(limit + 1, _position(cursor))  # one more, to see whether any follow
    if len(rows) <= limit:
        return rows, None
    last = rows[limit - 1]
    return rows[:limit], f"{last.created_at}-{last.id}"


def _position(cursor: str | None) -> tuple[int, str] | None:
    """The `created_at` and the id of the last row that was given."""
    if not cursor:
        return None
    found = _CURSOR.fullmatch(cursor)
    if not found:
        raise InvalidInputError("cursor must be the next of an earlier page.")
    return int(found[1]), found[2]
