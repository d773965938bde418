"""Times a sweep of one run whose spec is long in one way, at one size and at ten times that."""

import json
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from timing import ROOT, Targets, build, measure, write_plan

GROWTH = 10
# Linear work takes a little more than GROWTH times as long, and quadratic work its square.
MOST_SLOWDOWN = 13
SLIP = {"name": "slip", "shift": "start_offset", "draw": {"uniform": {"low": "0s", "high": "1s"}}}


@dataclass
class Case:
    directives: int = 1
    resources: int = 1
    inputs: list[dict[str, Any]] = field(default_factory=list)
    metrics: list[dict[str, Any]] = field(default_factory=list)


def listed_ids(count: int) -> Case:
    return Case(directives=count, inputs=[SLIP | {"directives": list(range(1, count + 1))}])


def draw_for_each(count: int) -> Case:
    return Case(directives=count, inputs=[SLIP | {"directives": list(range(1, count + 1)), "each": True}])


def inputs(count: int) -> Case:
    return Case(directives=count, inputs=[SLIP | {"name": f"slip{n}", "directives": [n + 1]} for n in range(count)])


def metrics(count: int) -> Case:
    highest = [{"name": f"highest{n}", "resource": f"/counter/{n}", "measure": "max"} for n in range(count)]
    return Case(resources=count, metrics=highest)


SHAPES: list[tuple[str, Callable[[int], Case], int]] = [
    ("listed ids", listed_ids, 50_000),
    ("ids that each draw", draw_for_each, 50_000),
    ("inputs", inputs, 10_000),
    ("metrics", metrics, 10_000),
]


def seconds(probe: Path, folder: Path, case: Case) -> float:
    runs = [{"type": "Run", "start_offset": f"{2 * n}s", "arguments": {"program": 0}} for n in range(case.directives)]
    configuration = {"counters": case.resources, "totals": False, "programs": [[]]}
    plan = write_plan(folder / "plan.json", f"{2 * case.directives}s", runs, **configuration)
    spec = folder / "spec.json"
    spec.write_text(json.dumps({"version": 1, "samples": 1, "inputs": case.inputs, "metrics": case.metrics}))
    return measure([probe, "sweep", plan, spec], folder / "runs.csv", rounds=3).seconds


def main() -> None:
    probe, targets = build(ROOT, "probe"), Targets()
    with tempfile.TemporaryDirectory() as folder:
        for name, shape, count in SHAPES:
            small, large = (seconds(probe, Path(folder), shape(size)) for size in (count // GROWTH, count))
            targets.at_most(f"{count:,} {name} in {large:.2f} s, against a tenth", large / small, MOST_SLOWDOWN)
    sys.exit(targets.missed)


if __name__ == "__main__":
    main()
