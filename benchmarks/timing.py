"""What the groups that time whole processes share."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BENCHMARKS = Path(__file__).resolve().parent
ROOT = BENCHMARKS.parent
Command = Sequence[str | Path]


def build(workspace: Path, package: str, features: str = "") -> Path:
    """Builds a package's program with Cargo's ordinary release profile."""
    command = ["cargo", "build", "--quiet", "--release", "--package", package, "--features", features]
    command += ["--message-format", "json-render-diagnostics"]
    lines = subprocess.run(command, cwd=workspace, check=True, stdout=subprocess.PIPE).stdout.splitlines()
    return Path(next(path for line in reversed(lines) if (path := json.loads(line).get("executable"))))


@dataclass
class Measure:
    seconds: float
    megabytes: float


def measure(command: Command, output: Path | None = None, rounds: int = 5, status: int = 0) -> Measure:
    """The best wall time of a whole process that writes to a fresh path, and its peak memory."""
    full = [str(part) for part in [*command, *(["--output", output] if output else [])]]
    peak, errors = BENCHMARKS / "target" / "peak", BENCHMARKS / "target" / "errors"
    peak.parent.mkdir(exist_ok=True)
    quiet = [
        (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0),
        (os.POSIX_SPAWN_OPEN, 2, str(errors), os.O_WRONLY | os.O_CREAT, 0o644),
    ]

    def once(prefix: list[str]) -> float:
        errors.unlink(missing_ok=True)
        if output:
            output.unlink(missing_ok=True)
        start = time.perf_counter()
        _, ending = os.waitpid(os.posix_spawnp((prefix + full)[0], prefix + full, os.environ, file_actions=quiet), 0)
        if os.waitstatus_to_exitcode(ending) != status:
            sys.exit(f"failed: {' '.join(full)}\n{errors.read_text()}")
        return time.perf_counter() - start

    # A child's peak starts from its parent's, so a small program has to stand in between.
    once(["/usr/bin/time", "--quiet", "--format", "%M", "--output", str(peak)])
    return Measure(min(once([]) for _ in range(rounds)), int(peak.read_text()) * 1024 / 1e6)


def write_plan(path: Path, duration: str, activities: list[dict[str, Any]], **configuration: Any) -> Path:
    plan = {"start_time": "2030-01-01T00:00:00Z", "duration": duration, "simulation_arguments": configuration}
    numbered = [{"id": id, "start_offset": "00:00:00"} | each for id, each in enumerate(activities, 1)]
    path.write_text(json.dumps(plan | {"activities": numbered}))
    return path


class Targets:
    """Prints figures beside their targets, and remembers a miss."""

    def __init__(self) -> None:
        self.missed = False

    def _check(self, what: str, figure: float, target: str, met: bool) -> None:
        print(f"{what:<52} {figure:>9.2f}   {target:<14} {'met' if met else 'MISSED'}", flush=True)
        self.missed |= not met

    def at_most(self, what: str, figure: float, most: float) -> None:
        self._check(what, figure, f"at most {most}", figure <= most)

    def at_least(self, what: str, figure: float, least: float) -> None:
        self._check(what, figure, f"at least {least}", figure >= least)
