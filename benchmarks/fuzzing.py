"""Fuzzing the parsers

Each input must give a sound result or a refusal. The tests run the first few of the same seeds.
"""

from benchmarks.support.measuring import heading, row
from tests.tables.making.fuzzing import fuzz

COUNTS = {
    "headers": 15_000,
    "cells": 500_000,
    "json_rows": 40_000,
    "model_documents": 20_000,
    "tensors": 200_000,
}


def run():
    heading("Parser", "Inputs", "Not refused")
    for name, count in COUNTS.items():
        row(name, f"{count:,}", f"{fuzz(name, range(count)):,}")
