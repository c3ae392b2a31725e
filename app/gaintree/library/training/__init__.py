"""Training, behind the route, the job and `gaintree.fit`. `pipeline.py` lists its stages."""

from gaintree.library.training.pipeline import train
from gaintree.library.training.previewing import preview

__all__ = ["preview", "train"]
