"""The names under which `tables/writing.py` imports these."""

from gaintree.tables.columns.conventions import agreed
from gaintree.tables.columns.parsed import ParsedColumn

__all__ = ["Meanings", "agreed"]


class Meanings(ParsedColumn):
    @property
    def proved_marks(self) -> set[str]:
        return self.proved_decimals
