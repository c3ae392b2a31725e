"""The server's settings, from environment variables that start with GAINTREE_."""

from pydantic import Field, NonNegativeInt, PositiveInt, SecretStr

from gaintree.library.settings import LibrarySettings


class Settings(LibrarySettings):
    database_url: SecretStr = SecretStr("sqlite:///gaintree.db")
    api_key: SecretStr | None = None
    access_log: bool = True
    stall_timeout: float = Field(30.0, ge=0.1, le=86_400)

    max_fits: PositiveInt = 8
    memory_bytes: PositiveInt | None = None
    cache_bytes: PositiveInt = 2**29
    job_slots: NonNegativeInt = 2
    max_queued_jobs: PositiveInt = 100
    worker_timeout: float = Field(6.0, ge=2)
