"""Where the compiled missions are. `MERLIN_PROGRAMS` names another folder than that of a release build."""

import os
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = Path(os.environ.get("MERLIN_PROGRAMS", ROOT / "target/release")).absolute()
PLANS = ROOT / "examples/orbiter/plans"

START = datetime(2031, 3, 4, tzinfo=UTC)
HOUR = timedelta(hours=1)


def command(program: str, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run([PROGRAMS / program, *arguments], capture_output=True, text=True, check=False)
