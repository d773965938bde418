"""Sweeps, on this machine or in shards on a Dask cluster."""

import json
import os
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow as pa

from ._answers import embedded
from ._connection import Answer, Connection, progress_bar
from ._errors import RequestError
from ._files import Inputs
from ._tables import read_arrow, to_frame
from ._values import StrPath, to_json

if TYPE_CHECKING:
    from distributed import Client

# Small shards even out the work, and little is lost with a worker.
_SHARDS_PER_THREAD = 8
_LEAST_SHARDS = 32


def _frame(table: pa.Table) -> pd.DataFrame:
    """A column `NAME_us` becomes `NAME`, and holds durations."""
    for place, field in enumerate(table.schema):
        name = field.name.removesuffix("_us")
        if field.type == pa.int64() and name not in table.column_names:
            table = table.set_column(place, name, table.column(place).cast(pa.duration("us")))
    return to_frame(table)


class Sweep:
    """What the runs of a sweep came to. It prints as the command's summary, and outlasts its mission."""

    def __init__(self, answer: Answer, inputs: Inputs) -> None:
        self._inputs = inputs
        runs, probabilities, self._runs_csv, self._probabilities_csv, *self._page = answer.attachments
        self.runs_arrow: pa.Table = read_arrow(runs)
        self.probabilities_arrow: pa.Table = read_arrow(probabilities)
        self.faults: int = answer["faults"]
        """How many runs were refused, halted or could not be checked."""
        self._text: str = answer["text"]

    @property
    def runs(self) -> pd.DataFrame:
        """A row for each run, with its seed, inputs, metrics, violations, fault and warning."""
        return _frame(self.runs_arrow).set_index("run")

    @property
    def probabilities(self) -> pd.DataFrame:
        """The chance of each violation, over all runs and at each point of the grid."""
        return _frame(self.probabilities_arrow)

    def write_runs(self, path: StrPath) -> None:
        """Writes the CSV that `sweep --output` would."""
        self._inputs.output(path).write_bytes(self._runs_csv)

    def write_probabilities(self, path: StrPath) -> None:
        """Writes the CSV that `sweep --probabilities` would."""
        self._inputs.output(path).write_bytes(self._probabilities_csv)

    def write_report(self, path: StrPath) -> None:
        """Writes the page of percentile bands."""
        if not self._page:
            raise RequestError("a report needs the spec to list resources in `bands`")
        self._inputs.output(path).write_bytes(self._page[0])

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str | None:
        return embedded(self._page[0]) if self._page else None


def sweep_here(connection: Connection, params: Mapping[str, Any], journal: StrPath | None) -> Answer:
    with tempfile.TemporaryDirectory(prefix="merlin-") as folder:
        path = os.path.abspath(journal or Path(folder, "journal"))
        return connection.call("sweep", {**params, "journal": path})


def sweep_on(client: "Client", connection: Connection, params: Mapping[str, Any]) -> Answer:
    """Each task makes one shard, and gives its journal. Dask makes a shard again if its worker dies."""
    from distributed import as_completed

    # A spec that is wrong is refused here, before any worker has it.
    runs = connection.call("sweep", params)["runs"]
    count = min(runs, max(_LEAST_SHARDS, _SHARDS_PER_THREAD * sum(client.nthreads().values())))
    # The plan goes to the cluster once, as a task of its own that Dask can repeat.
    text = to_json({"command": connection.command, "cwd": connection.cwd, "params": params})
    job = client.submit(json.loads, text, pure=False)
    shards = client.map(_make_shard, [f"{number + 1}/{count}" for number in range(count)], job=job, pure=False)
    try:
        with tempfile.TemporaryDirectory(prefix="merlin-") as folder:
            paths = [Path(folder, str(number)) for number in range(count)]
            with progress_bar("sweep", count, connection.shows_progress) as bar:
                for path, shard in zip(paths, as_completed(shards, loop=client.loop), strict=True):
                    path.write_bytes(shard.result())
                    bar.update()
            return connection.call("sweep", {**params, "merge": paths})
    finally:
        client.cancel([job, *shards])


def _make_shard(shard: str, job: Mapping[str, Any]) -> bytes:
    from distributed import get_worker

    command: Sequence[str] = job["command"]
    connection = Connection(command, progress=False, timeout=60.0, cwd=job["cwd"])
    try:
        # Dask clears this folder, even after a worker has been killed.
        with tempfile.TemporaryDirectory(dir=get_worker().local_directory) as folder:
            journal = Path(folder, "journal").absolute()
            connection.call("sweep", {**job["params"], "shard": shard, "journal": journal, "threads": 1})
            return journal.read_bytes()
    finally:
        connection.close()
