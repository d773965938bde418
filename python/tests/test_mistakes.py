"""Slips that must cost neither a file nor a right answer."""

import shutil
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from programs import HOUR, PLANS, PROGRAMS, START

from merlin_mission import Activity, Anchor, Mission, Plan, PlanError, RequestError


def test_no_output_replaces_an_input(tmp_path: Path) -> None:
    relay = Mission(PROGRAMS / "relay")
    (tmp_path / "sun.csv").write_text("time,power\n2031-03-04,3\n2031-03-06,3\n")
    (tmp_path / "plan.json").write_text('{"start_time": "2031-03-04", "duration": "1d"}')
    (tmp_path / "link.json").symlink_to("plan.json")
    (tmp_path / "run.spans.csv").symlink_to("sun.csv")
    plan, state = relay.read_plan(tmp_path / "plan.json"), tmp_path / "state.json"
    relay.simulate(plan, until=HOUR).save_state(state)
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}

    for result in (relay.simulate(plan, resume=state), relay.resimulation(plan, resume=state).results()):
        writers: list[Callable[[Path], None]] = [result.write, result.write_report, result.diff(result).write_report]
        attempts = [(write, file) for write in writers for file in before]
        attempts += [(result.save_state, file) for file in before if file != state]
        for write, file in [*attempts, (result.write, tmp_path / "run.csv")]:
            with pytest.raises(RequestError, match="is an input"):
                write(file)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before
    result.save_state(state)
    assert state.read_bytes() != before[state]


def test_a_sweep_spares_its_plan_and_its_spec(orbiter: Mission, tmp_path: Path) -> None:
    plan, spec = shutil.copy(PLANS / "week.json", tmp_path), tmp_path / "spec.json"
    spec.write_text('{"version": 1, "samples": 1}')
    sweep = orbiter.sweep(orbiter.read_plan(plan), spec, until=HOUR)
    for write, file in ((sweep.write_runs, plan), (sweep.write_probabilities, spec)):
        with pytest.raises(RequestError, match="is an input"):
            write(file)


def test_sweeps_and_plans_spare_the_data_files(tmp_path: Path) -> None:
    relay, data = Mission(PROGRAMS / "relay"), "time,power\n2031-03-04,3\n2031-03-06,3\n"
    sun, dim, load = files = [tmp_path / name for name in ("sun.csv", "dim.csv", "load.csv")]
    for file in files:
        file.write_text(data)
    (tmp_path / "link.csv").symlink_to("sun.csv")
    (tmp_path / "plan.json").write_text('{"start_time": "2031-03-04", "duration": "1d"}')
    plan = relay.read_plan(tmp_path / "plan.json")
    choice = {"name": "sun", "set": "configuration.sun", "values": ["sun.csv", "dim.csv"]}
    sweep = relay.sweep(plan, {"version": 1, "inputs": [choice], "bands": ["sun"]})
    for write in (sweep.write_runs, sweep.write_probabilities, sweep.write_report):
        for file in (sun, dim):
            with pytest.raises(RequestError, match="is an input"):
                write(file)

    plan.add(relay.activities.Upload(file="load.csv"), HOUR)
    unrunnable = plan.copy()
    unrunnable.add(relay.activities.Ping(), -HOUR)
    for each in (plan, unrunnable):
        for file in (sun, load, tmp_path / "link.csv"):
            with pytest.raises(RequestError, match="is an input"):
                relay.write_plan(each, file)
    assert [file.read_text() for file in files] == [data] * 3
    relay.write_plan(plan, tmp_path / "plan.json")
    assert relay.read_plan(tmp_path / "plan.json") == plan


@pytest.mark.parametrize("number", [3600, 1.5, np.int64(60)])
def test_a_bare_number_is_no_time(orbiter: Mission, week: Plan, number: Any) -> None:
    result, session = orbiter.simulate(week, until=HOUR), orbiter.resimulation(week)
    frame = pd.DataFrame({"type": ["DrawPower"], "start": [HOUR], "duration": [number]})
    moved = week.copy()
    moved[2].offset = number
    slips: list[Callable[[], object]] = [
        lambda: result.value("safe_mode", number),
        lambda: result.explain("safe_mode", number),
        lambda: result.grid(number),
        lambda: orbiter.explain(week, "safe_mode", number),
        lambda: orbiter.date(week, number),
        lambda: orbiter.simulate(week, until=number),
        lambda: orbiter.simulate(week, configuration={"safeModeConfig": {"response": {"hold": number}}}),
        lambda: orbiter.simulate(week.with_frame(frame)),
        lambda: orbiter.simulate(moved),
        lambda: orbiter.activities.Survey(strip={"pause": number}),
        lambda: session.add(Activity("DrawPower"), number),
        lambda: session.add(Activity("DrawPower", {"duration": number}), HOUR),
        lambda: session.move(2, number),
        lambda: session.shift(2, number),
        lambda: session.change(1, **{"strip.pause": number}),
        lambda: session.check(during=(HOUR, number)),
        lambda: week.add(Activity("DrawPower"), number),
        lambda: Plan(START, number),
    ]
    for slip in slips:
        with pytest.raises(RequestError, match="timedelta"):
            slip()
    assert session.plan() == week


def test_microseconds_in_a_file_are_durations_however_they_are_written(orbiter: Mission, tmp_path: Path) -> None:
    (tmp_path / "week.json").write_text((PLANS / "week.json").read_text().replace("14400000000", "1.44e10"))
    assert orbiter.read_plan(tmp_path / "week.json")[2].arguments["duration"] == 4 * HOUR


def test_an_anchor_to_a_removed_directive_never_means_a_new_one(rig: Mission, venting: Plan) -> None:
    last = venting.add(Activity("Vent", {"hold": HOUR}), 5 * HOUR)
    venting[1].anchor = Anchor.end_of(last)
    new = pd.DataFrame({"type": ["Vent"], "start": [START], "hold": [HOUR]})
    from_frame = venting.with_frame(pd.concat([venting.to_frame().head(1), new]))
    venting.remove(last)
    venting.add(Activity("Vent", {"hold": HOUR}), START)
    for plan in (venting, from_frame):
        with pytest.raises(PlanError, match="anchor"):
            rig.simulate(plan)


@pytest.mark.parametrize(
    ("ids", "cause"), [([1, 1.5], "whole number"), ([None, 2**53 + 1], "rounded"), ([7, 7], "there twice")]
)
def test_a_frames_ids_are_exact(venting: Plan, ids: list[float | None], cause: str) -> None:
    with pytest.raises(RequestError, match=f"row 1: .*{cause}"):
        venting.with_frame(pd.DataFrame({"id": ids, "type": "Vent", "start": START}))


def test_a_dictionary_changes_only_the_fields_that_it_gives(orbiter: Mission, week: Plan) -> None:
    week.configuration["powerConfig"] = {"batteryConfig": {"initialSOC": 50}}
    change = {"powerConfig": {"batteryConfig": {"batteryCapacity": 20}}}
    session = orbiter.resimulation(week)
    session.configure(**change)
    charges = [it.value("power/battery/charge", "0s") for it in (session, orbiter.simulate(week, configuration=change))]
    assert charges == [280, 280]
    session.change(1, sounding={"mode": "OFF"})
    session.change(1, sounding={"duration": HOUR})
    assert session.plan()[1].arguments["sounding"] == {"mode": "OFF", "duration": HOUR}


def test_a_plan_lasts_as_long_when_the_clocks_change(rig: Mission, venting: Plan) -> None:
    venting.start = datetime(2031, 3, 9, tzinfo=ZoneInfo("America/Los_Angeles"))
    assert venting.end == rig.date(venting, timedelta(hours=10)) == rig.simulate(venting).end


def test_other_slips_name_their_cause(orbiter: Mission, week: Plan) -> None:
    for target, name in ((week, "config"), (week[2], "start")):
        with pytest.raises(AttributeError, match=name):
            setattr(target, name, START)
    path: Any = "week.json"
    with pytest.raises(RequestError, match="read_plan"):
        orbiter.simulate(path)
    with pytest.raises(RequestError, match=r"options\.seed: .*u64$"):
        orbiter.simulate(week, seed=-1)
    week[3].enabled = False
    assert "skipped: 1" in repr(orbiter.simulate(week))
    week[2].arguments["bitRate"] = np.nan
    with pytest.raises(RequestError, match=r"directive 2: arguments\.bitRate: nan"):
        orbiter.simulate(week)


def test_an_enum_or_an_option_is_changed_as_a_whole() -> None:
    arm, plan = Mission(PROGRAMS / "forms"), Plan(START, 10 * HOUR)
    plan.add(arm.activities.Sweep(sample=1, tool={"kind": "Brush", "Brush": {"strokes": 2}}), HOUR)
    session = arm.resimulation(plan)
    session.change(1, tool={"kind": "Bare"}, hold=2 * HOUR, rest={"reach": 2.0})
    changed = {"sample": 1, "tool": {"kind": "Bare"}, "hold": 2 * HOUR, "rest": {"reach": 2.0, "gentle": True}}
    assert session.plan()[1].arguments == changed
    for hold in (60, {"present": True, "value": 60}):
        with pytest.raises(RequestError, match="no unit"):
            session.change(1, hold=hold)
