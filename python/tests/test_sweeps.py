"""Sweeps, here and on a cluster of two worker processes."""

import json
import os
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psutil
import pytest
from distributed import Client, LocalCluster
from processes import ends
from programs import HOUR, PLANS, command

from merlin_mission import Mission, Plan, PlanError, Sweep


def files_of(sweep: Sweep, folder: Path) -> list[bytes]:
    paths = [folder / name for name in ("runs.csv", "chances.csv", "bands.html")]
    for write, path in zip((sweep.write_runs, sweep.write_probabilities, sweep.write_report), paths, strict=True):
        write(path)
    return [path.read_bytes() for path in paths]


def margins(samples: int) -> dict[str, Any]:
    return {**json.loads((PLANS.parent / "sweeps/margins.json").read_text()), "samples": samples}


def test_a_sweep_gives_the_files_of_the_command(orbiter: Mission, week: Plan, tmp_path: Path) -> None:
    (tmp_path / "spec.json").write_text(json.dumps(margins(2)))
    paths = [tmp_path / name for name in ("a.csv", "b.csv", "c.html")]
    flags = ["--output", paths[0], "--probabilities", paths[1], "--report", paths[2]]
    command("orbiter", "sweep", PLANS / "week.json", tmp_path / "spec.json", "--seed", "5", *map(str, flags))
    sweep = orbiter.sweep(week, tmp_path / "spec.json", seed=5)
    assert files_of(sweep, tmp_path) == [path.read_bytes() for path in paths]
    kinds = [str(sweep.runs[name].dtype) for name in ("lowest_charge", "time_in_safe_mode", "violations")]
    assert kinds == ["float64", "timedelta64[us]", "Int64"]


def test_a_spec_takes_timedeltas_and_is_checked(rig: Mission, venting: Plan) -> None:
    hold = {"name": "hold", "set": "arguments.hold", "directives": ["Vent"], "values": [HOUR, 6 * HOUR]}
    sweep = rig.sweep(venting, {"version": 1, "inputs": [hold]})
    assert sweep.runs[["hold", "violations"]].values.tolist() == [[HOUR, 0], [6 * HOUR, 1]]
    assert sweep.probabilities.loc[0, "probability"] == 0.5
    with pytest.raises(PlanError, match="did you mean"):
        rig.sweep(venting, {"version": 1, "inputs": [hold | {"set": "arguments.hodl"}]})


@pytest.fixture
def client() -> Iterator[Client]:
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0")
    with cluster, Client(cluster) as client:
        yield client


def test_a_cluster_gives_the_same_bytes_though_a_worker_is_killed(
    orbiter: Mission, week: Plan, client: Client, tmp_path: Path
) -> None:
    process_ids = client.run(os.getpid)
    victim, killed_at, orphans = psutil.Process(min(process_ids.values())), [], []
    has_ended = threading.Event()

    def kill_half_way() -> None:
        while not has_ended.wait(0.005):
            made = sum(key.startswith("_make_shard") for key, where in client.who_has().items() if where)
            if made >= 16 and (children := victim.children()):
                victim.kill()
                killed_at.append(made)
                orphans.extend(children)
                return

    killer = threading.Thread(target=kill_half_way)
    killer.start()
    try:
        spread = orbiter.sweep(week, margins(43), client=client, seed=3)
    finally:
        has_ended.set()
        killer.join()
    assert killed_at and killed_at[0] < 32
    assert files_of(spread, tmp_path) == files_of(orbiter.sweep(week, margins(43), seed=3), tmp_path)
    assert all(map(ends, orphans))
