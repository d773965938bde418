"""Results as frames, held against what the command line gives."""

import json
from datetime import timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from programs import HOUR, PLANS, START, command

from merlin_mission import Check, Diff, FaultError, Mission, Plan, RequestError, StateError


def read_csv(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, keep_default_na=False, na_values=[""])


def test_the_tables_hold_what_the_command_writes(orbiter: Mission, week: Plan, tmp_path: Path) -> None:
    command("orbiter", "simulate", PLANS / "week.json", "--output", tmp_path / "run.csv")
    command("orbiter", "simulate", PLANS / "week.json", "--output", tmp_path / "grid.csv", "--step", "7m")
    result = orbiter.simulate(week)

    profiles, written = result.profiles(), read_csv(tmp_path / "run.csv")
    profiles["start_us"] = (profiles["start"] - week.start) // timedelta(microseconds=1)
    columns = ["resource", "start_us", "value", "rate", "text", "unit"]
    tables = [frame[columns].astype(object).fillna("").values.tolist() for frame in (profiles, written)]
    assert sorted(tables[0], key=lambda row: row[:2]) == sorted(tables[1], key=lambda row: row[:2])

    grid, written = result.grid(timedelta(minutes=7)), read_csv(tmp_path / "grid.csv")
    assert list(grid.index) == list(pd.to_datetime(written["time"]))
    assert grid.astype(object).values.tolist() == written[list(grid.columns)].values.tolist()
    assert len(result.spans()) == len(read_csv(tmp_path / "run.spans.csv"))

    result.write(tmp_path / "same.csv")
    assert (tmp_path / "same.spans.csv").read_bytes() == (tmp_path / "run.spans.csv").read_bytes()
    result.write(tmp_path / "run.json")
    assert (tmp_path / "run.json").read_text() == command("orbiter", "simulate", PLANS / "week.json").stdout


def test_columns_have_their_true_types_and_units(orbiter: Mission, week: Plan) -> None:
    result = orbiter.simulate(week)
    grid = result.grid("1h", ["safe_mode", "instruments/camera/images", "geometry/shadow", "power/battery/charge"])
    assert [str(kind) for kind in grid.dtypes] == ["boolean", "Int64", "category", "float64"]
    assert (str(grid.index.dtype), grid.attrs["units"]) == ("datetime64[us, UTC]", {"power/battery/charge": "Wh"})
    assert result.profile("power/battery/charge").attrs["units"] == {"value": "Wh", "rate": "Wh/s"}
    survey = result.spans("Survey").iloc[0]
    assert survey["arguments.sounding"] == {"mode": "HI_RES", "duration": timedelta(minutes=20)}
    downlinks = result.spans(orbiter.activities.Downlink)
    assert (downlinks.loc[0, "arguments.duration"], downlinks.attrs["units"]["attributes.sent"]) == (4 * HOUR, "Mbit")
    assert result.spans("DeployArray").empty
    with pytest.raises(RequestError, match="limit"):
        result.grid("1us")


def test_polars_shares_the_memory_of_a_table_of_many_batches(rig: Mission, venting: Plan) -> None:
    table = rig.simulate(venting).arrow.grid("50ms")
    table.validate(full=True)
    frame = pl.DataFrame(pl.from_arrow(table, rechunk=False))
    level = table["tank/level"]
    assert level.num_chunks > 1
    assert np.shares_memory(frame["tank/level"].get_chunks()[1].to_numpy(), level.chunk(1).to_numpy())
    assert (frame.height, frame["tank/open"].sum(), frame["label"][-1]) == (720_001, 144_000, "2031-03-04T01:00:00Z")


def test_check_diff_and_explain_answer_as_the_commands_do(orbiter: Mission, week: Plan) -> None:
    files, overbooked = (PLANS / "week.json", PLANS / "overbooked.json"), orbiter.read_plan(PLANS / "overbooked.json")
    check = orbiter.check(overbooked)
    assert not check and check.data == json.loads(command("orbiter", "check", files[1], "--json").stdout)
    worst = check.violations.set_index("rule").loc[["eclipse_load"]].iloc[0]
    assert (worst["limit"], worst["unit"], worst["end"] - worst["start"]) == (1000, "W", worst["duration"])
    assert orbiter.check(week).passed and str(orbiter.check(week).violations["start"].dtype) == "datetime64[us, UTC]"

    diff = orbiter.diff(week, overbooked)
    assert diff.worse and str(diff) == command("orbiter", "diff", *files).stdout
    assert list(diff.violations["change"]) == ["gained"] * len(check.violations)
    assert {"removed", "moved"} <= set(diff.directives["change"]) and "power/load" in set(diff.resources["resource"])
    one_rule = command("orbiter", "diff", *files, "--rule", "eclipse_load").stdout
    assert str(orbiter.diff(week, overbooked, "eclipse_load")) == one_rule != str(diff)

    explanation = orbiter.explain(week, "power/load", week.start + 7 * HOUR)
    assert str(explanation) == command("orbiter", "explain", files[0], "--resource", "power/load", "--at", "7h").stdout
    assert explanation.factors.loc[0, "value"] == orbiter.simulate(week).value("power/load", "7h")
    assert 2 in set(explanation.effects["directive"].dropna())


def test_a_fault_has_its_details_and_the_results_so_far(rig: Mission, venting: Plan) -> None:
    shout = venting.add(rig.activities.Label(text="Hey!"), 2 * HOUR)
    with pytest.raises(FaultError, match="do not shout") as caught:
        rig.simulate(venting)
    fault = caught.value
    assert (fault.date, fault.directives) == (START + 2 * HOUR, [shout.id]) and "rig.rs" in str(fault.source)
    assert fault.results and not fault.results.complete
    assert fault.results.grid("1h")["tank/open"].tolist() == [False, True]
    assert pd.isna(fault.results.spans("Vent").loc[0, "end"])
    assert not rig.check(venting)

    shout.offset = timedelta(0)
    with pytest.raises(FaultError) as caught:
        rig.simulate(venting)
    assert caught.value.results and caught.value.results.grid("1h").empty


def test_everything_goes_on_from_a_saved_state(rig: Mission, venting: Plan, tmp_path: Path) -> None:
    state = tmp_path / "state.json"
    rig.simulate(venting, until=2 * HOUR).save_state(state)
    whole, rest = rig.simulate(venting), rig.simulate(venting, resume=state)
    pd.testing.assert_frame_equal(rest.grid("45m"), whole.grid("45m").iloc[3:], check_categorical=False)

    following = Plan(START + 2 * HOUR, 8 * HOUR)
    corrected = rig.simulate(following, resume=state, corrections={"ticks": 7})
    assert [corrected.value("tank/open", at) for at in (HOUR / 2, HOUR)] == [True, False]
    assert corrected.value("ticks", following.end) == 7
    assert rig.explain(following, "tank/open", HOUR / 2, resume=state).factors.loc[0, "value"]
    assert rig.resimulation(following, resume=state).value("tank/open", HOUR / 2)
    spec = {"version": 1, "metrics": [{"name": "open", "resource": "tank/open", "measure": {"time_equal": True}}]}
    assert rig.sweep(following, spec, resume=state).runs["open"].tolist() == [HOUR]
    with pytest.raises(StateError):
        rig.simulate(following, resume=tmp_path / "absent.json")


def test_options_change_the_window_and_the_configuration(rig: Mission, venting: Plan, tmp_path: Path) -> None:
    result = rig.simulate(venting, start=START + 4 * HOUR, until="2h", configuration={"tank": {"leak": 0}})
    assert (result.start, result.end, list(result.skipped)) == (START + 4 * HOUR, START + 6 * HOUR, [1])
    assert result.value("tank/level", 5 * HOUR) == 8
    with pytest.raises(RequestError, match="no value"):
        result.value("tank/level", HOUR)
    result.write(tmp_path / "run.csv", step="1h")
    assert len(read_csv(tmp_path / "run.csv")) == 3


def test_a_notebook_gets_the_report_and_plots(rig: Mission, venting: Plan) -> None:
    venting.name = '"></iframe><script>alert(1)</script>'
    result = rig.simulate(venting)
    assert result._repr_html_().startswith("<iframe sandbox=") and result._repr_html_().count("<") == 2

    axes = result.plot("tank/level", color="red")
    assert (axes.get_ylabel(), list(np.asarray(axes.lines[0].get_ydata()))) == ("tank/level (kg)", [8, -17_992])
    assert list(np.asarray(result.plot("tank/open").lines[0].get_ydata())) == [0, 0, 1, 1, 0, 0]
    assert len(result.plot("label").get_yticklabels()) == 2


def test_every_table_keeps_the_digits_of_a_large_integer(rig: Mission, venting: Plan, tmp_path: Path) -> None:
    large = 2**60 + 1
    rig.simulate(venting, until=HOUR).save_state(tmp_path / "state.json")
    result = rig.simulate(venting, resume=tmp_path / "state.json", corrections={"ticks": large})
    assert result.profiles().query("resource == 'ticks'")["text"].tolist() == [str(large)]
    assert result.profile("ticks")["value"].tolist() == [large] == [result.grid("1h")["ticks"].iloc[-1]]


def test_durations_in_violations_are_timedeltas(orbiter: Mission, week: Plan) -> None:
    silent = week.copy()
    silent.directives.clear()
    answers: list[Check | Diff] = [
        orbiter.check(silent),
        orbiter.resimulation(silent).check(),
        orbiter.diff(week, silent),
    ]
    orbiter.close()
    for frame in (answer.violations for answer in answers):
        worst = frame[frame["rule"] == "daily_contact"].iloc[0]
        assert (worst["value"], worst["limit"]) == (0 * HOUR, 2 * HOUR)
