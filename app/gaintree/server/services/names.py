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
    found = _CURSOR.fullmatch(cursor or "")
    if cursor and not found:
        raise InvalidInputError("cursor must be the next of an earlier page.")
    rows = fetch(limit + 1, (int(found[1]), found[2]) if found else None)
    last = rows[limit - 1] if len(rows) > limit else None
    return rows[:limit], f"{last.created_at}-{last.id}" if last else None
