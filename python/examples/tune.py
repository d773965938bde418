"""Finds the most power that a guest instrument can draw overnight: tune.py ORBITER PLAN."""

import sys
from datetime import timedelta

from scipy.optimize import brentq

from merlin_mission import Mission

RESERVE = 50.0

program, plan = sys.argv[1:]
with Mission(program) as orbiter:
    session = orbiter.resimulation(orbiter.read_plan(plan))
    guest = session.add(orbiter.activities.DrawPower(duration=timedelta(hours=8)), timedelta(days=2))

    def margin(power: float) -> float:
        """How far the battery stays above the reserve, in percent."""
        session.change(guest, power=power)
        return float(session.profile("power/battery/state_of_charge")["value"].min()) - RESERVE

    best = brentq(margin, 0.0, 1000.0, xtol=0.01)
    print(f"{best:.1f} W leaves the battery at {margin(best) + RESERVE:.1f}%")
