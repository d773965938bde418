"""Listing and completing what a model offers."""

import inspect

import pytest
from programs import HOUR, PLANS, PROGRAMS, command

from merlin_mission import Mission, Plan, PlanError, ProgramError, RequestError, UnknownNameError


def test_types_parameters_and_resources_are_listed_and_completed(orbiter: Mission) -> None:
    downlink = orbiter.activities.Downlink
    assert "Downlink" in dir(orbiter.activities)
    assert inspect.signature(downlink).parameters["duration"].default == 4 * HOUR
    assert (downlink.parameters.bitRate.unit, downlink.parameters.bitRate.range) == ("kbit/s", "from 0 to 4000")
    assert "power/load" in orbiter.resources._ipython_key_completions_()
    charge = orbiter.resources.to_frame().loc["power/battery/charge"]
    assert list(charge[["type", "unit", "continuous"]]) == ["real", "Wh", True]
    assert orbiter.activities.to_frame().loc["Downlink", "parameters"] == "bitRate, duration"
    assert "battery_reserve" in repr(orbiter.constraints)
    assert not hasattr(orbiter.activities, "Teleport")


def test_a_misspelt_name_gets_the_words_of_the_command_line(orbiter: Mission, week: Plan) -> None:
    refusal = command("orbiter", "explain", PLANS / "week.json", "--resource", "power/laod", "--at", "1h").stderr
    with pytest.raises(UnknownNameError, match="did you mean `power/load`") as caught:
        orbiter.resources["power/laod"]
    assert refusal == f"error: {caught.value}\n"
    result = orbiter.simulate(week)
    for ask in (result.profile, lambda name: result.value(name, HOUR), lambda name: result.grid("1h", [name])):
        with pytest.raises(RequestError, match="did you mean `power/load`"):
            ask("power/laod")
    with pytest.raises(AttributeError, match="did you mean `Downlink`"):
        _ = orbiter.activities.Downlnk
    with pytest.raises(PlanError, match="did you mean `bitRate`"):
        orbiter.activities.Downlink(bitrate=1)


def test_a_program_with_several_models_needs_one_named() -> None:
    with pytest.raises(ProgramError, match="must name one of") as caught:
        Mission(PROGRAMS / "two_models")
    name = str(caught.value).rsplit(", ", 1)[1]
    assert Mission(PROGRAMS / "two_models", model=name).name == name
