"""Interruptions, and programs that misbehave. None may hang, or leave a process behind."""

import gc
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from processes import ends
from programs import HOUR, PROGRAMS, START

from merlin_mission import Mission, Plan, ProgramError, VersionError


def programs() -> list[psutil.Process]:
    """The children that serve, or have ended without being waited for."""
    return [it for it in psutil.Process().children() if it.status() == psutil.STATUS_ZOMBIE or "serve" in it.cmdline()]


def later(seconds: float, process: int, sent: signal.Signals) -> None:
    threading.Timer(seconds, os.kill, (process, sent)).start()


@pytest.fixture
def endless(rig: Mission) -> Plan:
    # A job in the background of a shell starts with Ctrl-C ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    plan = Plan(START, 10 * HOUR)
    plan.add(rig.activities.Tick(), HOUR)
    return plan


def test_ctrl_c_cancels_long_work_which_has_shown_a_bar(
    rig: Mission, endless: Plan, capsys: pytest.CaptureFixture[str]
) -> None:
    session = rig.resimulation(endless)
    for work, seconds in ((lambda: rig.simulate(endless), 1.5), (session.profiles, 1.5)):
        later(seconds, os.getpid(), signal.SIGINT)
        with pytest.raises(KeyboardInterrupt):
            work()
        assert ":  10%" in capsys.readouterr().err
    session.remove(1)
    assert session.value("ticks", 2 * HOUR) == 0


def test_a_program_that_will_not_stop_is_ended(rig: Mission, endless: Plan) -> None:
    programs()[0].suspend()
    later(0.2, os.getpid(), signal.SIGINT)
    with pytest.raises(KeyboardInterrupt):
        rig.simulate(endless)
    with pytest.raises(ProgramError, match="did not stop"):
        rig.validate(endless)
    assert not programs()


def test_a_program_that_dies_says_how(rig: Mission, endless: Plan) -> None:
    later(0.2, programs()[0].pid, signal.SIGKILL)
    for _ in range(2):
        with pytest.raises(ProgramError, match="rig: it was ended by signal 9"):
            rig.simulate(endless)
    assert not programs()


@pytest.mark.parametrize(
    ("script", "error", "words"),
    [
        ('print(\'{"version": 2, "id": 1, "error": {}}\'); input()', VersionError, "version 2 of the protocol"),
        ("print('Hello!'); input()", ProgramError, "does not speak Merlin's protocol, but says b'Hello!"),
        ("raise SystemExit('no such command')", ProgramError, "status 1\nno such command"),
        ('print(\'{"version": 1, "id": 1, "result": {}, "attachments": [9]}\')', ProgramError, "status 0"),
        ("import time; time.sleep(600)", ProgramError, "does not answer"),
    ],
)
def test_another_program_is_refused(tmp_path: Path, script: str, error: type[Exception], words: str) -> None:
    program = tmp_path / "impostor"
    program.write_text(f"#!{sys.executable} -u\n{script}\n")
    with pytest.raises(ProgramError, match="cannot be started"):
        Mission(program)
    program.chmod(0o755)
    with pytest.raises(error, match=words):
        Mission(program, timeout=2)
    assert not programs()


def test_the_program_lasts_as_long_as_its_results_are_wanted() -> None:
    result = Mission(PROGRAMS / "rig").simulate(Plan(START, HOUR))
    gc.collect()
    assert result.value("tank/level", "2s") == 7
    del result
    gc.collect()
    assert not programs()

    with Mission(PROGRAMS / "rig") as mission:
        result = mission.simulate(Plan(START, HOUR))
    assert not programs()
    with pytest.raises(ProgramError, match="closed"):
        result.spans()


def test_the_program_ends_when_python_is_killed() -> None:
    script = f"""
import datetime, merlin_mission
rig = merlin_mission.Mission({str(PROGRAMS / "rig")!r})
plan = merlin_mission.Plan(datetime.datetime(2031, 1, 1), datetime.timedelta(1))
plan.add(rig.activities.Tick(), plan.start)
print(flush=True)
rig.simulate(plan)
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as python:
        assert python.stdout and python.stdout.readline()
        (program,) = psutil.Process(python.pid).children()
        python.kill()
    assert ends(program)


def test_what_the_model_prints_goes_to_standard_error(outpost: Mission, capsys: pytest.CaptureFixture[str]) -> None:
    plan = Plan(START, HOUR)
    plan.add(outpost.activities.Log(text="print"), START)
    assert outpost.simulate(plan).complete
    while "a line from the model" not in capsys.readouterr().err:
        time.sleep(0.05)


def test_threads_can_share_a_mission(rig: Mission) -> None:
    def level(start: int) -> float:
        plan = Plan(START, HOUR, configuration={"tank": {"level": start, "leak": 0}})
        return float(rig.simulate(plan).value("tank/level", "0s"))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(level, range(100))) == list(range(100))
