"""How a table was read."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from gaintree.types.base import Cell, FeatureType, Task

Compression = Literal["gzip", "zip"]


class Reading(TypedDict):
    """What was found out about a file, or done to it, on the way to a table."""

    format: str
    """The kind of file."""
    compression: NotRequired[Compression | None]
    """How it was packed, if it was."""
    encoding: NotRequired[str | None]
    """Of a text file."""
    separator: NotRequired[str | None]
    """The character between cells, in delimited text."""
    sheet: NotRequired[str | None]
    """The one that was read, of a workbook."""
    lines_skipped: NotRequired[int]
    """Above the header. Absent means 0."""
    rows_dropped: NotRequired[int]
    """Empty rows, totals and rows with no target. Absent means 0."""
    spellings_merged: NotRequired[int]
    """Spellings that were taken as another's, such as `Yes` for `yes`. Absent means 0."""


class Ignored(TypedDict):
    name: str
    """The column."""
    reason: str
    """Why it was left out."""


class PreviewColumn(TypedDict):
    name: str
    """As the table's header has it."""
    type: FeatureType | None
    """How its cells would be read, if that is settled."""
    ignored: str | None
    """Why it would be left out."""


class Preview(TypedDict):
    """The table as training would read it."""

    rows: int
    """How many the table has."""
    columns: list[PreviewColumn]
    """All of them, in the table's order."""
    first_rows: list[list[Cell]]
    """The top of the table, in the order of `columns`."""
    target: str | None
    """The column that would be predicted."""
    task: Task | None
    """Whether the model would answer a class or a number."""
    reading: Reading
    """How the file was read."""
    sheets: list[str]
    """All of a workbook's; none for another format."""
    notes: list[str]
    """What to know of the table, in plain words."""
    problem: str | None
    """Why training with these options would be refused."""
