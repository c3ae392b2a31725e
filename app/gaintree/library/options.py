"""The options of reading, training, predicting and exporting, and how they are checked."""

import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, TypeVar

import orjson
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetPydanticSchema,
    ValidationError,
    field_validator,
)
from pydantic_core import core_schema

from gaintree.domain.learners import LEARNERS
from gaintree.domain.messages import nearest, quote
from gaintree.domain.schema.text import cell_text
from gaintree.errors import InvalidInputError
from gaintree.exports import FORMATS
from gaintree.exports.sql import Dialect
from gaintree.tables.options import ColumnOptions, ReadOptions
from gaintree.types.base import Task


def one_of(names: Iterable[str]) -> GetPydanticSchema:
    """A `Literal` whose values come from a registry."""
    return GetPydanticSchema(lambda *_: core_schema.literal_schema(list(names)))


Algorithm = Annotated[str, one_of(LEARNERS)]
Size = Annotated[int, Field(ge=1, le=1_000_000_000)]
Weight = Annotated[float, Field(ge=1e-6, le=1e6)]

Threshold = Annotated[float, Field(ge=0, le=1)]


def _as_text(cell: object) -> object:
    return cell_text(cell) if isinstance(cell, int | float) else cell


def _as_list(cells: object) -> object:
    return [cells] if isinstance(cells, str | int | float) else cells


def _from_json_text(value: object) -> object:
    """A query, a form or a command line gives an object as JSON text, alone or among others."""
    if not isinstance(value, list | tuple):
        return value
    items = []
    for item in value:
        is_json = isinstance(item, str) and _JSON_OF_NAMES.match(item)
        parsed = orjson.loads(item) if is_json else item
        items.extend(parsed if isinstance(parsed, list) else [parsed])
    is_one_object = len(items) == 1 and isinstance(items[0], Mapping)
    return items[0] if is_one_object else items


_JSON_OF_NAMES = re.compile(r"""\s*(?:\[\s*["'{]|\{.*:)""", re.DOTALL)
_Text = Annotated[str, BeforeValidator(_as_text)]
_ByColumn = dict[str, Annotated[list[_Text], BeforeValidator(_as_list)]]
# Texts, a list of texts for each of some columns, or both in one list.
TextsByColumn = Annotated[list[_Text | _ByColumn] | _ByColumn, BeforeValidator(_from_json_text)]


def _parted(option: TextsByColumn) -> tuple[list[str], dict[str, list[str]]]:
    """Its bare texts, and its lists by column."""
    texts = []
    by_column: dict[str, list[str]] = {}
    for item in option if isinstance(option, list) else [option]:
        if isinstance(item, str):
            texts.append(item)
            continue
        for name, cells in item.items():
            by_column.setdefault(name, []).extend(cells)
    return texts, by_column


_MOST_BLANKS = 100
_THRESHOLD = "Of two classes, answer `positive` when its probability is at least this."
_CHARACTER_NAMES = {
    "tab": "\t",
    "\\t": "\t",
    "comma": ",",
    "semicolon": ";",
    "space": " ",
    "point": ".",
}


class FileOptions(BaseModel):
    """For a file that is ambiguous."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    separator: str | None = Field(
        None,
        pattern=r"^([\t !#-~]|tab|comma|semicolon|space)$",
        description="The character between cells, or `tab`, `comma`, `semicolon` or `space`.",
    )
    encoding: str | None = Field(None, max_length=40, description="Such as `utf-8` or `cp1252`.")
    header: bool | None = Field(None, description="Whether the first line holds column names.")
    skip: int | None = Field(None, ge=0, le=10_000, description="Rows to skip above the table.")
    sheet: str | None = Field(None, description="A workbook's sheet, by name or number from 1.")
    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark.")
    date_order: Literal["dmy", "mdy", "ymd"] | None = Field(
        None, description="How to read a date such as 01/02/2024."
    )
    missing: TextsByColumn = Field(
        [],
        description='More texts that mean unknown, in every column or by column: `{"age": [-1]}`.',
    )

    @field_validator("missing")
    @classmethod
    def _refuse_long_lists(cls, value: TextsByColumn) -> TextsByColumn:
        """Every distinct cell is compared with each of them."""
        everywhere, by_column = _parted(value)
        if max(map(len, [everywhere, *by_column.values()])) > _MOST_BLANKS:
            raise ValueError(f"A list should have at most {_MOST_BLANKS} items")
        return value

    @field_validator("separator", "decimal", "date_order", mode="before")
    @classmethod
    def _character_by_name(cls, value: object) -> object:
        if isinstance(value, str) and len(value) > 1:
            return _CHARACTER_NAMES.get(value.lower(), value.lower())
        return value

    def for_reading(self, expected_columns: tuple[str, ...] = ()) -> ReadOptions:
        given = {name: value for name, value in self if name in ReadOptions.__dataclass_fields__}
        everywhere, by_column = _parted(self.missing)
        given |= {"missing": tuple(everywhere), "missing_by_column": by_column}
        return ReadOptions(**given, expected_columns=expected_columns)


class EvaluateOptions(FileOptions):
    threshold: Threshold | None = Field(None, description=f"{_THRESHOLD} Default: the model's.")
    weight: str | None = Field(
        None, description="A column of row weights. Default: the model's, if the table has it."
    )


class PredictOptions(FileOptions):
    threshold: Threshold | None = Field(None, description=f"{_THRESHOLD} Default: the model's.")
    explain: bool = Field(
        False,
        description="Add a reason in one sentence, with a tree's path or an ensemble's "
        "contributions.",
    )
    keep_dialect: bool = Field(
        False, description="Write CSV with the file's own separator and decimal mark, and a BOM."
    )


class TrainOptions(FileOptions):
    target: str | None = Field(None, description="The column to predict. Default: the last.")
    algorithm: Algorithm = Field(
        "auto",
        description="`auto` finds the best small tree; `id3`, `c45` and `cart` are the "
        "textbooks'; `forest` and `boosting` are ensembles, more accurate and not for reading.",
    )
    task: Task | None = Field(None, description="Default: inferred from the target.")
    ignore: list[str] = Field([], description="Columns to leave out.")
    categorical: list[str] = Field([], description="Columns to read as categories, and to keep.")
    ordered: TextsByColumn = Field(
        [],
        description='Categories that have an order: `{"grade": ["A", "B", "C"]}`, or the names of '
        "columns whose values go in natural order, as A1, A2, A10 do.",
    )
    numeric: list[str] = Field([], description="Columns to read as numbers, and to keep.")
    max_depth: Size | None = Field(None, description="The most tests on any path.")
    max_leaves: Size | None = Field(None, description="The best tree with at most so many leaves.")
    min_leaf: Size | None = Field(None, description="The fewest training rows in a branch.")
    trees: Annotated[int, Field(ge=1, le=10_000)] | None = Field(
        None, description="For `forest` (default: 100) and `boosting` (default: by validation)."
    )
    learning_rate: Annotated[float, Field(ge=1e-4, le=1)] | None = Field(
        None, description="For `boosting`. Default: by validation."
    )
    prune: bool | None = Field(None, description="Default: true, except for `id3`.")
    class_weight: Literal["balanced"] | dict[str, Weight] | None = Field(
        None, description='`balanced`, or a weight for each class: `{"yes": 3}`, or `yes:3`.'
    )
    positive: str | None = Field(
        None,
        description="Of two classes, the one that is looked for. Default: one with under a third "
        "of the rows, unless it is 0, false or no; or else the one that says yes; or else the "
        "second.",
    )
    threshold: Threshold | None = Field(
        None, description=f"{_THRESHOLD} Default: the likelier class."
    )
    weight: str | None = Field(None, description="A column of row weights. It is no feature.")
    group: str | None = Field(
        None,
        description="A column whose rows stay together in every validation. It is no feature. "
        "`none` looks for no such column.",
    )
    time: str | None = Field(
        None,
        description="A column by which validation learns from earlier rows and scores later ones. "
        "It is no feature. `none` looks for no such column.",
    )
    increasing: list[str] = Field(
        [],
        description="Columns with which the value, or the probability of `positive`, never falls.",
    )
    decreasing: list[str] = Field([], description="Columns with which it never rises.")
    cut_penalty: bool | None = Field(
        None, description="For `c45`. Default: true. False gives numbers the textbook's plain gain."
    )
    evaluate: bool = Field(True, description="Estimate the quality on unseen rows.")
    name: str | None = Field(None, max_length=200, description="A free label.")
    case_sensitive: bool | None = Field(None, description="Whether `a` and `A` are two values.")

    @field_validator("max_depth", "max_leaves", "min_leaf", "trees", mode="before")
    @classmethod
    def _refuse_booleans(cls, value: object) -> object:
        """Pydantic would take `true` for 1. As a text it is refused."""
        return str(value) if isinstance(value, bool) else value

    @field_validator("positive", mode="before")
    @classmethod
    def _as_label(cls, value: object) -> object:
        return _as_text(value)

    @field_validator("class_weight", mode="before")
    @classmethod
    def _weights_from_text(cls, value: object) -> object:
        """A query or a form gives texts: `balanced`, a JSON object, or `yes:3` for each class."""
        texts = [value] if isinstance(value, str) else value
        if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
            return value
        if len(texts) == 1 and texts[0].lstrip().startswith("{"):
            return orjson.loads(texts[0])
        weights = {}
        for text in texts:
            label, _, weight = text.rpartition(":" if ":" in text else "=")
            if not label:  # `balanced`, or something to be refused
                return texts[0] if len(texts) == 1 else texts
            weights[label] = weight
        return weights

    def for_columns(self) -> ColumnOptions:
        given = {name: value for name, value in self if name in ColumnOptions.__dataclass_fields__}
        names, listed = _parted(self.ordered)
        given["ordered"] = dict.fromkeys(names) | listed
        return ColumnOptions(**given)

    def check_algorithm_takes_them(self) -> None:
        own = LEARNERS[self.algorithm].options
        foreign = [name for other in LEARNERS.values() for name in other.options if name not in own]
        for option in foreign:
            if getattr(self, option) not in (None, []):
                takers = [name for name, other in LEARNERS.items() if option in other.options]
                raise InvalidInputError(
                    f"{option} does not apply to {self.algorithm}, only to {', '.join(takers)}."
                )


class PreviewOptions(TrainOptions):
    """The same, under a name that tells a source that no model will need its digest."""


class ExportOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    format: Annotated[str, one_of(FORMATS)] = Field("text", description="The form of the export.")
    dialect: Dialect | None = Field(None, description="For `sql`. Default: `sqlite`.")
    table: str | None = Field(
        None, pattern=r"^[^.]+(\.[^.]+){0,2}$", description="For `sql`. Default: `data`."
    )
    probabilities: bool | None = Field(
        None, description="For `sql`: also each class's probability, and a tree's leaf."
    )
    depth: int | None = Field(None, ge=0, description="For `dot` and `svg`: the levels to draw.")
    tree: int | None = Field(
        None, ge=0, description="For `text`, `rules` and drawings: an ensemble's tree, from 0."
    )
    threshold: Threshold | None = Field(None, description=f"{_THRESHOLD} Default: the model's.")


Options = TypeVar("Options", bound=BaseModel)
FileOptionsType = TypeVar("FileOptionsType", bound=FileOptions)
# The options that a query or a form may repeat.
LISTS = frozenset(
    {
        "missing",
        "ignore",
        "categorical",
        "ordered",
        "numeric",
        "class_weight",
        "increasing",
        "decreasing",
    }
)


def checked(kind: type[Options], *sources: Mapping[str, Any]) -> Options:
    """Options from several places, such as the query and the body, which must not disagree."""
    merged: dict[str, Any] = {}
    for source in sources:
        given = {name: value for name, value in source.items() if value is not None}
        options = _validated(kind, given)
        for name in given:
            value = getattr(options, name)
            if merged.setdefault(name, value) != value:
                raise InvalidInputError(f"{name} is given twice, with different values.")
    options = _validated(kind, merged)
    if isinstance(options, TrainOptions):
        options.check_algorithm_takes_them()
    return options


def _validated(kind: type[Options], given: Mapping[str, Any]) -> Options:
    for name in given:
        if name not in kind.model_fields:
            raise _unknown_option(name, list(kind.model_fields))
    listed = {
        name: [value] if name in LISTS and isinstance(value, str) else value
        for name, value in given.items()
    }
    try:
        return kind.model_validate(listed)
    except ValidationError as error:
        fault = error.errors()[-1]
        name = str(fault["loc"][0])
        raise InvalidInputError(
            f"{name} cannot be {quote(given[name])}: {fault['msg'][:200]}. "
            f"{kind.model_fields[name].description}"
        ) from None


def _unknown_option(name: str, known: list[str]) -> InvalidInputError:
    near = nearest(name, [*known, "rows", "columns"])
    hint = f"Did you mean {near}?" if near else f"The options are {', '.join(known)}."
    return InvalidInputError(f"There is no option {quote(name)}. {hint}")
