"""A column of a training table, on its way to being a feature."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from gaintree.domain.schema.features import Feature
from gaintree.domain.schema.text import category_key, number_text
from gaintree.domain.types import Floats
from gaintree.tables.columns.categories import categorical_feature, numbers_as_categories
from gaintree.tables.columns.encoding import encode
from gaintree.tables.columns.ordinals import ordinal_feature
from gaintree.tables.columns.parsed import ParsedColumn
from gaintree.tables.columns.unknown_codes import suspected_codes
from gaintree.tables.table import distinct, recode

# The option in which the caller names a column; or `feature`, for one to keep whatever its type.
Role = Literal["ignore", "categorical", "ordered", "numeric", "weight", "group", "time", "feature"]


@dataclass(eq=False)
class InputColumn:
    parsed: ParsedColumn
    role: Role | None = None
    direction: int = 0  # 1 if it is listed as increasing, and -1 as decreasing
    order: Sequence[str] | None = None  # its values, if they are listed in `ordered`
    feature: Feature | None = None  # a column of texts has none until it is encoded
    drop_reason: str | None = None  # why it is no feature
    merged_spellings: dict[str, list[str]] = field(default_factory=dict)  # by category
    suspected_blanks: Sequence[str | float] = ()  # values that may be codes for unknown

    @property
    def name(self) -> str:
        return self.parsed.column.name

    @property
    def values(self) -> Floats:
        return self.parsed.column.values

    @property
    def is_numeric(self) -> bool:
        return self.feature is not None and self.feature.type == "numeric"

    @property
    def is_listed_as_categories(self) -> bool:
        return self.role in ("categorical", "ordered")

    @property
    def encoded_feature(self) -> Feature:
        """The feature of a column that is known to be encoded."""
        assert self.feature is not None
        return self.feature

    def add_blanks(self, blanks: tuple[str, ...]) -> None:
        """Read these texts as unknown too, as if they were listed in `missing` for this column."""
        parsed = self.parsed
        own = (*parsed.options.missing_by_column.get(self.name, ()), *blanks)
        options = replace(parsed.options, missing_by_column={self.name: own})
        self.parsed = ParsedColumn(parsed.table, parsed.column, options)

    def encode(self) -> Feature:
        """Replace `values` with what a tree compares. This can be done only once."""
        if self.feature is None:
            self.feature, self.merged_spellings = categorical_feature(self.parsed)
        encode(self.feature, self.parsed, out=self.values)
        return self.feature

    def find_suspected_codes(self) -> None:
        """For an encoded column of numbers."""
        self.suspected_blanks = list(map(self.encoded_feature.show, suspected_codes(self.values)))

    def convert_to_categories(self, sort_as_texts: bool = False) -> Feature:
        """Replace encoded numbers with the codes of categories."""
        feature = numbers_as_categories(self.encoded_feature, distinct(self.values), sort_as_texts)

        def codes_of(numbers: Floats) -> Floats:
            labels = map(number_text, numbers.tolist())
            keys = (category_key(label, case_sensitive=False) for label in labels)
            return np.array([feature.codes[key] for key in keys])

        self.values[:] = recode(self.values, codes_of)
        self.feature = feature
        return feature

    def convert_to_ordinal(self) -> None:
        """Replace the codes of categories with their places in order."""
        found = self.encoded_feature
        self.feature = ordinal_feature(found, self.order)
        places = np.array([self.feature.encode(label) for label in found.categories])
        self.values[:] = recode(self.values, lambda codes: places[codes.astype(np.int64)])
