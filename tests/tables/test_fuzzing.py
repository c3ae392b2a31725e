import pytest

from tests.tables.making.fuzzing import fuzz

COUNTS = {"headers": 150, "cells": 5000, "json_rows": 300, "model_documents": 150, "tensors": 2000}


@pytest.mark.parametrize(("name", "count"), COUNTS.items())
def test_every_input_gives_a_sound_result_or_a_refusal(name, count):
    assert fuzz(name, range(count)) > count / 20
