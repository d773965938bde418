"""Editing a plan that stays open."""

import pandas as pd
import pytest
from programs import HOUR, START

from merlin_mission import Anchor, FaultError, Mission, Plan, PlanError, RequestError


def test_after_any_edits_it_answers_as_a_fresh_run(orbiter: Mission, week: Plan) -> None:
    session = orbiter.resimulation(week)
    first = session.results()
    added = session.add(orbiter.activities.DrawPower(power=300), HOUR, anchor=Anchor.end_of(2))
    session.change(2, bitRate=500, duration=2 * HOUR)
    session.change(1, **{"strip.images": 3})
    session.move(3, week.start + 16 * HOUR)
    session.shift(5, "10m")
    session.enable(4, False)
    session.remove(2)
    session.configure(busPower=400)
    session.undo()
    session.redo()

    plan = session.plan()
    assert (plan[added].offset, plan[added].anchor, plan[3].offset) == (9 * HOUR, Anchor(), 16 * HOUR)
    fresh = orbiter.simulate(plan)
    assert session.value("power/battery/charge", 9.5 * HOUR) == fresh.value("power/battery/charge", 9.5 * HOUR)
    pd.testing.assert_frame_equal(session.profiles(), fresh.profiles())
    assert session.check().data == fresh.check().data
    assert not orbiter.simulate(week).diff(first).data["resources"]


def test_it_goes_on_after_a_refusal_and_a_fault(rig: Mission, venting: Plan) -> None:
    with rig.resimulation(venting) as session:
        with pytest.raises(PlanError, match="did you mean `hold`"):
            session.change(1, hodl=HOUR)
        session.change(1, hold=6 * HOUR)
        assert not session.check(during=(HOUR, 2 * HOUR)) and session.check(during=(8 * HOUR, 9 * HOUR))

        session.add(rig.activities.Label(text="Hey!"), 2 * HOUR)
        assert session.value("tank/open", HOUR)
        with pytest.raises(FaultError) as caught:
            session.value("tank/open", 3 * HOUR)
        assert caught.value.results and caught.value.results.end == START + 2 * HOUR
        session.undo()
        assert session.value("tank/open", 3 * HOUR)
        with pytest.raises(RequestError, match="no value"):
            session.value("tank/open", 11 * HOUR)
    with pytest.raises(RequestError, match="closed"):
        session.undo()
