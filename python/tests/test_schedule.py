"""Running goals."""

import json
from pathlib import Path
from typing import Any

import pytest
from programs import HOUR, command

from merlin_mission import Mission, Plan, PlanError, StateError


def goals(kind: str, hold: object, every: object) -> dict[str, Any]:
    goal = {"name": "airing", "place": {"type": kind, "arguments": {"hold": hold}}, "every": every}
    return {"version": 1, "goals": [goal]}


def test_it_gives_the_plan_of_the_command(rig: Mission, venting: Plan, tmp_path: Path) -> None:
    rig.write_plan(venting, tmp_path / "plan.json")
    (tmp_path / "goals.json").write_text(json.dumps(goals("Vent", "30m", "2h")))
    files = (tmp_path / "plan.json", "--goals", tmp_path / "goals.json", "--output", tmp_path / "new.json")
    text = command("rig", "schedule", *map(str, files)).stdout

    schedule = rig.schedule(venting, tmp_path / "goals.json")
    assert (str(schedule), schedule.plan) == (text, rig.read_plan(tmp_path / "new.json"))
    assert schedule.satisfied and schedule.unmet.empty and len(venting.directives) == 1
    assert schedule.goals.loc[0, "placed"] == [directive.id for directive in schedule.plan.directives[1:]]


def test_goals_know_their_own_directives_again(rig: Mission, venting: Plan) -> None:
    plan = rig.schedule(venting, goals("Vent", HOUR / 2, 2 * HOUR)).plan
    assert rig.schedule(plan, goals("Vent", HOUR / 2, 2 * HOUR)).plan == plan
    shorter = rig.schedule(plan.with_frame(plan.to_frame()), goals("Vent", HOUR / 4, 2 * HOUR)).plan
    assert {directive.arguments["hold"] for directive in shorter.directives[1:]} == {HOUR / 4}


def test_judging_places_nothing(rig: Mission, venting: Plan) -> None:
    airing = goals("Vent", HOUR / 2, 2 * HOUR)
    verdict = rig.schedule(venting, airing, judge=True)
    assert not verdict.satisfied and verdict.plan == venting
    assert rig.schedule(rig.schedule(venting, airing).plan, airing, judge=True).satisfied


def test_what_cannot_be_met_or_read_is_explained(rig: Mission, venting: Plan) -> None:
    venting.remove(1)
    schedule = rig.schedule(venting, goals("Vent", 6 * HOUR, 10 * HOUR))
    assert not schedule.satisfied and "short_vents" in str(schedule.unmet.loc[0, "tried"])
    with pytest.raises(PlanError, match="did you mean `Vent`"):
        rig.schedule(venting, goals("Vnet", HOUR, HOUR))


def test_each_request_has_a_row(rig: Mission, venting: Plan) -> None:
    vent = {"type": "Vent", "arguments": {"hold": "30m"}}
    requests = [
        {"name": "roomy", "place": vent, "within": ["5h", "6h"], "value": 2},
        {"name": "tight", "place": vent, "within": ["8h", "490m"], "value": 3},
    ]
    frame = rig.schedule(venting, {"version": 1, "goals": [{"name": "airing", "requests": requests}]}).requests
    assert frame.to_numpy().tolist() == [["airing", "roomy", 2, True, [2]], ["airing", "tight", 3, False, []]]


def test_a_plan_that_is_made_from_a_state_needs_one(rig: Mission, venting: Plan, tmp_path: Path) -> None:
    state, path, empty = tmp_path / "state", tmp_path / "next.json", Plan(venting.end, 10 * HOUR)
    rig.simulate(venting).save_state(state)
    assert rig.resimulation(empty, resume=state).plan().needs_state
    rig.write_plan(rig.schedule(empty, goals("Vent", "30m", "2h"), resume=state).plan, path)

    plan = rig.read_plan(path)
    with pytest.raises(StateError, match="continues from a saved state"):
        rig.check(plan)
    assert rig.check(plan, resume=state).passed

    plan.needs_state = False
    rig.write_plan(plan, path)
    assert "needs_state" not in path.read_text()
