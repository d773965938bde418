"""Reading, building and writing plans."""

import pickle
from datetime import datetime, timedelta, timezone
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from programs import HOUR, PLANS, PROGRAMS, START

from merlin_mission import Activity, Anchor, Mission, Plan, PlanError, RequestError, Tag, Waiver


@pytest.fixture
def varied(outpost: Mission) -> Plan:
    plan = Plan(START, 48 * HOUR, name="All sorts", configuration={"longitude": 10.5})
    drill = plan.add(outpost.activities.Drill(power=12.5, duration=HOUR / 3, speed="FlatOut"), START + HOUR)
    log = outpost.activities.Log(name="=Ada", readings=[1.5, 2.0], copies=None, urgent=True)
    plan.add(log, timedelta(microseconds=1), anchor=Anchor.end_of(drill), name="Résumé").tags.append(Tag("science"))
    last = plan.add(outpost.activities.Log(copies=2**60 + 1), -HOUR, anchor=Anchor("end"))
    last.enabled, last.metadata = False, {"by": "Ada"}
    plan.waivers.append(Waiver("quiet_nights", START, START + HOUR, "Agreed"))
    return plan


@pytest.mark.parametrize("name", ["plan.json", "plan.csv"])
def test_a_plan_comes_back_from_its_file(outpost: Mission, varied: Plan, tmp_path: Path, name: str) -> None:
    outpost.write_plan(varied, tmp_path / name)
    assert outpost.read_plan(tmp_path / name) == varied


def test_a_plan_comes_back_from_a_frame_and_a_pickle(varied: Plan) -> None:
    frame = varied.to_frame()
    kinds = [str(frame[name].dtype) for name in ("start", "offset", "duration", "power")]
    assert kinds == ["datetime64[us, UTC]", "timedelta64[us]", "timedelta64[us]", "Float64"]
    assert frame.loc[1, "arguments.name"] == "=Ada"
    assert varied.with_frame(frame) == varied == pickle.loads(pickle.dumps(varied))
    assert varied.with_frame(frame.set_index("id")) == varied
    empty = Plan(START, HOUR)
    assert empty.with_frame(empty.to_frame()) == empty


def test_a_real_parameter_takes_fractions_though_written_whole(orbiter: Mission, week: Plan) -> None:
    built = Plan(START, HOUR)
    built.add(orbiter.activities.Downlink(duration=HOUR, bitRate=2000), START)
    for plan, id in ((week, 2), (built, 1)):
        frame = plan.copy().to_frame().set_index("id")
        frame.loc[id, "bitRate"] = 1500.5
        assert plan.with_frame(frame)[id].arguments["bitRate"] == 1500.5
    built.add(orbiter.activities.ImageStrip(images=3), START)
    assert str(built.to_frame()["images"].dtype) == "Int64"


def test_a_plan_comes_back_from_parquet(week: Plan, varied: Plan, tmp_path: Path) -> None:
    varied[1].metadata = {"step": 1, "notes": {}}
    varied[1].tags.append(Tag("risky", "#ff0000"))
    del varied[2].arguments["copies"], varied[3].arguments["copies"]
    for plan in (week, varied, Plan(START, HOUR)):
        plan.to_frame().to_parquet(tmp_path / "plan.parquet")
        assert plan.with_frame(pd.read_parquet(tmp_path / "plan.parquet")) == plan


def test_a_frame_of_ones_own_makes_a_plan(orbiter: Mission, week: Plan) -> None:
    frame = pd.DataFrame(
        {
            "type": ["ImageStrip", "Downlink"],
            "start": pd.date_range("2031-01-06 02:00", periods=2, freq="6h", tz="Etc/GMT-1"),
            "images": [3, np.nan],
            "duration": [pd.NaT, pd.Timedelta("90min")],
        }
    )
    result = orbiter.simulate(week.with_frame(frame))
    assert result.spans("ImageStrip").loc[0, "attributes.taken"] == 3
    downlink = result.spans("Downlink").iloc[0]
    assert (downlink["start"], downlink["duration"]) == (week.start + 7 * HOUR, 1.5 * HOUR)
    with pytest.raises(RequestError, match="row 0: `start` is the text"):
        week.with_frame(frame.assign(start="noon"))


def test_an_edited_plan_keeps_the_layout_of_its_file(orbiter: Mission, tmp_path: Path) -> None:
    text = (PLANS / "week.json").read_text().replace("14400000000", '"4h"')
    (tmp_path / "week.json").write_text(text)
    plan = orbiter.read_plan(tmp_path / "week.json")
    assert plan[2].arguments["duration"] == 4 * HOUR
    plan[2].arguments["bitRate"] = 1500
    orbiter.write_plan(plan.with_frame(plan.to_frame()), tmp_path / "new.json")
    assert (tmp_path / "new.json").read_text() == text.replace('"bitRate": 2000', '"bitRate": 1500', 1)


def test_values_may_be_numpys_and_dates_in_any_zone(outpost: Mission) -> None:
    plan = Plan(datetime(2031, 3, 4), 48 * HOUR, configuration={"landing": datetime(2031, 3, 1)})
    drill = outpost.activities.Drill(power=np.float32(2.5), duration=np.timedelta64(90, "m"))
    assert plan.add(drill, datetime(2031, 3, 4, 3, tzinfo=timezone(2 * HOUR))).offset == HOUR
    plan.add(outpost.activities.Log(readings=np.arange(2.0)), outpost.date(plan, "Sol 4 12:00"))
    result = outpost.simulate(plan)
    assert (result.value("load", 2.4 * HOUR), result.value("sol", "Sol 4 12:00")) == (2.5, 4)
    assert result.spans("Log")["arguments.readings"].tolist() == [[0.0, 1.0]]
    for wrong in (float("nan"), object()):
        with pytest.raises(RequestError):
            outpost.activities.Drill(power=wrong)


def test_a_refusal_lists_every_problem(rig: Mission, venting: Plan) -> None:
    venting.add(Activity("Label"), HOUR)
    venting.add(Activity("Vent", {"hold": 48 * HOUR}), -HOUR)
    with pytest.raises(PlanError) as caught:
        rig.simulate(venting)
    problems = pickle.loads(pickle.dumps(caught.value)).problems
    assert {(it.directive, it.path) for it in problems} == {(2, "arguments.text"), (3, "start_offset")}
    assert [it.severity for it in rig.validate(venting)] == ["error", "error", "warning"]


def test_files_are_found_after_the_working_directory_changes(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    relay = Mission(PROGRAMS / "relay")
    (tmp_path / "sun.csv").write_text("time,power\n2031-03-04,3\n2031-03-06,3\n")
    (tmp_path / "plan.json").write_text('{"start_time": "2031-03-04", "duration": "1d"}')
    monkeypatch.chdir(tmp_path)
    plans = [relay.read_plan("plan.json"), Plan(START, HOUR)]
    assert [relay.simulate(plan).value("sun", HOUR) for plan in plans] == [3, 3]
    assert "sun" in relay.resources_for(plans[0])


def test_a_plan_that_is_written_elsewhere_keeps_its_data(tmp_path: Path) -> None:
    for folder, power in [("here", 3), ("there", 5), ("alike", 3)]:
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "sun.csv").write_text(f"time,power\n2031-03-04,{power}\n2031-03-05,{power}\n")
    (tmp_path / "here/plan.json").write_text('{"start_time": "2031-03-04", "duration": "2h", "activities": []}')
    with Mission(PROGRAMS / "relay") as relay:
        plan = relay.read_plan(tmp_path / "here/plan.json")
        with pytest.warns(UserWarning, match=r"`sun.csv` is written as `../here/sun.csv`"):
            relay.write_plan(plan, tmp_path / "there/plan.json")
        assert relay.simulate(relay.read_plan(tmp_path / "there/plan.json")).value("sun", HOUR) == 3
        relay.write_plan(plan, tmp_path / "alike/plan.json")
        assert relay.read_plan(tmp_path / "alike/plan.json").configuration == {}
