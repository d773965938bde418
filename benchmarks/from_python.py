"""What the Python package adds to the time that Rust takes."""

import itertools
import statistics
import subprocess
import sys
import tempfile
import timeit
from datetime import timedelta
from pathlib import Path

from timing import ROOT, Targets, build, measure

from merlin_mission import Mission

ORBITER = ROOT / "examples/orbiter"


def step_in_milliseconds(program: Path) -> float:
    """This includes the simulation, so it is more than what Python adds."""
    with Mission(program) as orbiter:
        session, rates = orbiter.resimulation(orbiter.read_plan(ORBITER / "plans/week.json")), itertools.count(1000)

        def step() -> None:
            session.change(2, bitRate=next(rates))
            session.value("data/stored", timedelta(hours=8))

        return 1000 * statistics.median(timeit.repeat(step, number=1, repeat=2000))


def into_frames(program: Path, plan: Path) -> None:
    with Mission(program, progress=False) as orbiter:
        result = orbiter.simulate(orbiter.read_plan(plan))
        assert len(result.profiles()) > 1_000_000 and len(result.spans()) > 100_000


def main() -> bool:
    program, targets = build(ROOT, "orbiter", "merlin-runtime/parquet"), Targets()
    targets.at_most("an edit and a value, Rust's share included (ms)", step_in_milliseconds(program), 1)
    with tempfile.TemporaryDirectory() as folder:
        plan = Path(folder, "five-years.json")
        plan.write_bytes(subprocess.check_output([ORBITER / "make-plan", "1826"]))
        parquet = measure([program, "simulate", plan], Path(folder, "run.parquet")).seconds
        frames = min(timeit.repeat(lambda: into_frames(program, plan), number=1, repeat=5))
    print(f"five years: {frames:.2f} s from starting the program to frames, {parquet:.2f} s to Parquet")
    targets.at_most("five years into frames, against Parquet", frames / parquet, 1.5)
    return targets.missed


if __name__ == "__main__":
    sys.exit(main())
