"""The row `x`: each tested column as the trees compare it.

There is no such row where a cell might mean something else to the engine, so the answer is NULL.
"""

from collections import Counter

from gaintree.domain.models.model import Model
from gaintree.domain.schema.features import Feature
from gaintree.domain.schema.times import time_text
from gaintree.exports.matching import blank_spellings, doubtful_texts, keeps_case
from gaintree.exports.parts import tested_features
from gaintree.exports.sql.dialects import TRIMMED, Writer, chained

_LENIENT = ("sqlite", "mysql")  # they make NULL of a date that they cannot read
_DAY, _MINUTE = "[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]", "[0-9][0-9]:[0-5][0-9]"
# By type: a lowered text is read if it matches a glob of the first list and none of the second.
_PLAIN = {
    "numeric": (["*[0-9]"], ["*[^0-9.e+-]*", "*[^e][+-]*", "*[.e]*[.]*", "e*"]),
    "date": ([_DAY, f"{_DAY}[t ]{_MINUTE}*"], ["???????????*[a-y]*", "???????????*[+-]*[1-9]*"]),
    "time": (
        [_MINUTE, f"{_MINUTE}:[0-5][0-9]", f"{_MINUTE}:[0-5][0-9][.]*[0-9]"],
        ["*[.]*[^0-9]*"],
    ),
}


def time_bound(seconds: float) -> float:
    """A threshold as the number that a time's digits make, half a microsecond clear of any."""
    if seconds < 0:
        return -1.0
    micros = round(seconds * 10**6)
    micros -= micros / 10**6 > seconds
    return float(time_text(micros / 10**6).replace(":", "")) + 5e-7


class Cells:
    def __init__(self, model: Model, writer: Writer) -> None:
        self.features, self.writer = tested_features(model), writer
        self.letters = {feature.name: set("".join(feature.codes)) for feature in self.features}
        self.folded = _folded_names(model) if writer.dialect == "postgresql" else {}

    def source(self) -> str:
        """What follows FROM.

        PostgreSQL stores a name that was not quoted in lower case, so either may be there. A bare
        name is looked for in the nearest FROM first, and then further out. So it finds the table's
        column of that name, or else the one in lower case, or else an error.
        """
        name, once = self.writer.name, self.writer.templates.once
        if not self.features:
            return "(SELECT 1 AS one) AS x"
        tidied = ",\n".join(f"    {self._tidied(f)} AS {name(f.name)}" for f in self.features)
        where = chained("\n    AND ", [self._is_readable(feature) for feature in self.features])
        if not self.folded:
            return f"(SELECT\n{tidied}\n  WHERE {where}\n {once}) AS x"
        absent, lowered = [], []
        for column, folded in self.folded.items():
            # CONCAT is not worked out in advance, so the cast fails only if it is used.
            message = f"CONCAT({self.writer.text(f'the column {column} does not exist')})"
            absent.append(f"    CAST(CAST({message} AS INTEGER) AS TEXT) AS {name(folded)}")
            lowered.append(f"    {name(folded)} AS {name(column)}")
        columns = [",\n".join(absent), ",\n".join(lowered)]
        return (
            f"(SELECT x.* FROM (SELECT\n{columns[0]}\n  ) AS absent, "
            f"LATERAL (SELECT\n{columns[1]}\n  FROM (SELECT t.*) AS r) AS lowered, "
            f"LATERAL (SELECT\n{tidied}\n  FROM (SELECT t.*) AS r\n  WHERE {where}\n"
            f"  ) AS x{once}) AS x"
        )

    def _column(self, feature: Feature) -> str:
        name = self.writer.name(feature.name)
        return name if feature.name in self.folded else f"t.{name}"

    def _text(self, feature: Feature, lower: bool = True) -> str:
        text = self.writer.templates.text.format(self._column(feature))
        if lower:
            text = self.writer.lowered(text, self.letters[feature.name])
        return self.writer.templates.exact.format(text)

    def _is_filled(self, feature: Feature) -> str:
        blanks = ", ".join(map(self.writer.text, blank_spellings(feature)))
        return f"{self._text(feature)} NOT IN ({blanks})"

    def _tidied(self, feature: Feature) -> str:
        """NULL if unknown."""
        templates, column = self.writer.templates, self._column(feature)
        if feature.type == "numeric":
            value = templates.number.format(column)
            if codes := ", ".join(map(self.writer.number, feature.blank_numbers)):
                value = f"CASE WHEN {value} NOT IN ({codes}) THEN {value} END"
        elif feature.type == "date":
            value = self._date(feature)
        elif feature.type == "time":
            text = self._text(feature, lower=False)
            digits = templates.number.format(f"REPLACE({text}, ':', '')")
            value = f"{digits} * CASE WHEN {text} LIKE '__:__' THEN 100 ELSE 1 END"
        else:
            value = self._text(feature, not keeps_case(feature))
        return f"CASE WHEN {self._is_filled(feature)} THEN {value} END"

    def _date(self, feature: Feature) -> str:
        templates, cell = self.writer.templates, self._column(feature)
        if self.writer.dialect in _LENIENT:
            cell = templates.text.format(cell)
        return (templates.timestamp if feature.has_time else templates.date).format(cell)

    def _is_readable(self, feature: Feature) -> str:
        writer, text = self.writer, self._text(feature)
        if feature.is_ordered:
            good, bad = _PLAIN[feature.type]
            if feature.type == "numeric" and feature.decimal == ",":  # 1.234 is over a thousand
                bad = [*bad, "*[.][0-9][0-9][0-9]", "*[.][0-9][0-9][0-9]e*"]
            doubts = [f"NOT {writer.matches(text, good)}", writer.matches(text, bad)]
            if feature.type == "date" and writer.dialect in _LENIENT:
                doubts.append(f"{self._date(feature)} IS NULL")
            doubt = f"({' OR '.join(doubts)})"
        else:
            text = self._text(feature, not keeps_case(feature))
            globs, known = doubtful_texts(feature, TRIMMED)
            doubt = writer.matches(text, globs)
            if known := [spelling for spelling in known if "\0" not in spelling]:
                doubt += f" AND {text} NOT IN ({', '.join(map(writer.text, known))})"
        tests = [self._is_filled(feature), doubt]
        if feature.type == "numeric" or (feature.type == "date" and writer.dialect not in _LENIENT):
            tests.insert(0, writer.templates.is_text.format(self._column(feature)))
        return f"CASE WHEN {' AND '.join(tests)} THEN 0 ELSE 1 END = 1"


def _folded_names(model: Model) -> dict[str, str]:
    """The tested columns whose names have capitals, and no twin, with A to Z lowered."""
    folded = {name: name.encode().lower().decode() for name in (*model.columns, model.target.name)}
    counts = Counter(folded.values())
    tested = (model.features[column].name for column in model.required)
    return {n: folded[n] for n in tested if folded[n] != n and counts[folded[n]] == 1}
