"""The examples, and those of the manual, run as they are written."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from programs import PLANS, PROGRAMS, ROOT

EXAMPLES = ROOT / "python/examples"


def test_the_optimizer_finds_the_limit() -> None:
    command = [sys.executable, str(EXAMPLES / "tune.py"), str(PROGRAMS / "orbiter"), str(PLANS / "week.json")]
    assert subprocess.check_output(command, text=True).endswith(" W leaves the battery at 50.0%\n")


def test_the_notebook_shows_a_report_and_plots(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("MERLIN_PROGRAMS", str(PROGRAMS))
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = nbformat.read(EXAMPLES / "orbiter.ipynb", as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": EXAMPLES}}).execute()
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in data for data in shown) == 2
    assert sum(data.get("text/html", "").startswith("<iframe") for data in shown) == 1


def test_the_manual_runs(tmp_path: Path) -> None:
    shutil.copytree(ROOT / "examples/orbiter", tmp_path / "examples/orbiter")
    (tmp_path / "target").mkdir()
    (tmp_path / "target/release").symlink_to(PROGRAMS)
    # A cluster of one's own is for the test of sweeps.
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    script = "\n".join(block for block in blocks if "distributed" not in block)
    assert "Mission(" in script
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
