"""The settings that hold with or without a server, from variables that start with GAINTREE_."""

from pydantic import PositiveInt
from pydantic_settings import BaseSettings, SettingsConfigDict

from gaintree.tables.options import Limits


class LibrarySettings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="GAINTREE_", env_ignore_empty=True, hide_input_in_errors=True
    )

    max_bytes: PositiveInt = 2**30
    max_rows: PositiveInt = 50_000_000
    max_columns: PositiveInt = 4_000
    max_cells: PositiveInt = 300_000_000
    max_classes: PositiveInt = 2_000

    threads: PositiveInt | None = None

    @property
    def limits(self) -> Limits:
        return Limits(**self.model_dump(include=set(Limits.__dataclass_fields__)))
