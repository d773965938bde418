from collections.abc import Iterator

import pytest
from programs import HOUR, PLANS, PROGRAMS, START

from merlin_mission import Mission, Plan


@pytest.fixture
def orbiter() -> Iterator[Mission]:
    with Mission(PROGRAMS / "orbiter") as mission:
        yield mission


@pytest.fixture
def rig() -> Iterator[Mission]:
    with Mission(PROGRAMS / "rig") as mission:
        yield mission


@pytest.fixture
def outpost() -> Iterator[Mission]:
    with Mission(PROGRAMS / "outpost") as mission:
        yield mission


@pytest.fixture
def week(orbiter: Mission) -> Plan:
    return orbiter.read_plan(PLANS / "week.json")


@pytest.fixture
def venting(rig: Mission) -> Plan:
    """Ten hours, with the valve open from the first to the third."""
    plan = Plan(START, 10 * HOUR)
    plan.add(rig.activities.Vent(hold=2 * HOUR), HOUR)
    return plan
