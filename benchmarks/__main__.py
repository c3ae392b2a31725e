"""Run the benchmarks and print each as a Markdown table. Nothing else should be running."""

import argparse
import os
from importlib import import_module

from gaintree.library.warming import warm_kernels

SUITES = (
    "growing",
    "ensembles",
    "reading",
    "files",
    "frames",
    "serving",
    "wide",
    "memory",
    "starting",
    "accuracy",
    "coverage",
    "crashes",
    "damage",
    "fuzzing",
)
PARTS = ("waiting",)  # of other suites, which can also be run alone

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
parser = argparse.ArgumentParser("scripts/benchmark", description=__doc__)
choices = f"default: {', '.join(SUITES)}; also: {', '.join(PARTS)}"
parser.add_argument("suites", nargs="*", metavar="suite", help=choices)
chosen = parser.parse_args().suites or SUITES
if unknown := set(chosen) - {*SUITES, *PARTS}:
    parser.error(f"there is no suite {unknown.pop()}")
warm_kernels()
for name in chosen:
    suite = import_module(f"benchmarks.{name}")
    print(f"\n## {suite.__doc__.splitlines()[0]}\n")
    suite.run()
