"""Configuration, from environment variables that start with GAINTREE_."""

from pydantic import Field, NonNegativeInt, PositiveInt, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="GAINTREE_", env_ignore_empty=True, hide_input_in_errors=True
    )

    database_url: SecretStr = SecretStr("sqlite:///gaintree.db")
    api_key: SecretStr | None = None
    access_log: bool = True

    max_bytes: PositiveInt = 2**30
    max_rows: PositiveInt = 50_000_000
    max_columns: PositiveInt = 4_000
    max_cells: PositiveInt = 300_000_000
    max_classes: PositiveInt = 2_000

    threads: PositiveInt | None = None
    max_fits: PositiveInt = 8
    memory_bytes: PositiveInt | None = None
    cache_bytes: PositiveInt = 2**29
    job_slots: NonNegativeInt = 2
    max_queued_jobs: PositiveInt = 100
    worker_timeout: float = Field(6.0, ge=2)
