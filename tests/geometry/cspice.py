"""CSPICE's answers to the questions that `geometry-answers` takes.

`cspice.py META_KERNEL SPACECRAFT START END` prints the seconds that its searches take.
"""

import contextlib
import math
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import spiceypy as spice

STATIONS = ["14", "43", "63"]
ROOM = 20_000


def load(meta_kernel: Path) -> None:
    with contextlib.chdir(meta_kernel.parent):
        spice.furnsh(meta_kernel.name)


def sample(craft: str, utc: str) -> dict[str, Any]:
    et = spice.str2et(utc)

    def seen(target: str, observer: str, light: str = "NONE", frame: str = "J2000") -> Any:
        return spice.spkezr(target, et, frame, light, observer)[0]

    def distance(target: str, light: str = "NONE") -> float:
        return float(np.linalg.norm(seen(target, craft, light)[:3]))

    def station(name: str) -> dict[str, Any]:
        reach, azimuth, elevation = spice.recazl(seen(craft, name, "CN+S", f"{name}_TOPO")[:3], False, True)
        angles = {"azimuth_deg": math.degrees(azimuth), "elevation_deg": math.degrees(elevation)}
        return {"position": list(seen(name, "EARTH")[:3]), "range_km": reach} | angles

    state, below = seen(craft, "MARS"), seen(craft, "MARS", frame="IAU_MARS")[:3]
    equator, _, pole = spice.bodvrd("MARS", "RADII", 3)[1]
    longitude, geodetic, altitude = spice.recgeo(below, equator, 1 - pole / equator)
    return {
        "utc": utc,
        "et": et,
        "state": list(state),
        "sun": list(seen("SUN", craft)[:3]),
        "sun_lt_s": list(seen("SUN", craft, "LT+S")[:3]),
        "from_earth_cn": list(seen(craft, "EARTH", "CN")),
        "upleg_s": distance("EARTH", "CN") / spice.clight(),
        "downleg_s": distance("EARTH", "XCN") / spice.clight(),
        "beta_deg": 90 - math.degrees(spice.vsep(np.cross(state[:3], state[3:]), seen("SUN", "MARS")[:3])),
        "longitude_deg": math.degrees(longitude),
        "geodetic_latitude_deg": math.degrees(geodetic),
        "altitude_km": altitude,
        "stations": {f"DSS-{number}": station(f"DSS-{number}") for number in STATIONS},
    }


def searches(craft: str, start: str, end: str, step: float) -> dict[str, dict[str, Any]]:
    """The twelve searches, each with the processor time that it took. `step` is that of the occultations."""
    span = spice.cell_double(2)
    spice.wninsd(spice.str2et(start), spice.str2et(end), span)

    def hidden(kind: str, target: str, light: str, observer: str, found: Any) -> None:
        shape = ("ELLIPSOID", "IAU_SUN") if target == "SUN" else ("POINT", " ")
        spice.gfoclt(kind, "MARS", "ELLIPSOID", "IAU_MARS", target, *shape, light, observer, step, span, found)

    def apsis(kind: str, found: Any) -> None:
        spice.gfdist(craft, "NONE", "MARS", kind, 0, 0, 60, ROOM, span, found)

    def above(station: str, found: Any) -> None:
        elevation = (craft, f"{station}_TOPO", "CN+S", station, "LATITUDINAL", "LATITUDE")
        spice.gfposc(*elevation, ">", math.radians(10), 0, 600, ROOM, span, found)

    questions: dict[str, Callable[[Any], None]] = {
        "umbra": partial(hidden, "FULL", "SUN", "NONE", craft),
        "shadow": partial(hidden, "ANY", "SUN", "NONE", craft),
        "umbra_cn": partial(hidden, "FULL", "SUN", "CN", craft),
        "shadow_cn": partial(hidden, "ANY", "SUN", "CN", craft),
        "earth_hidden": partial(hidden, "ANY", "EARTH", "NONE", craft),
        "earth_hidden_xcn": partial(hidden, "ANY", "EARTH", "XCN", craft),
        "hidden_from_dss24_cn": partial(hidden, "ANY", craft, "CN", "DSS-24"),
        "periapsis": partial(apsis, "LOCMIN"),
        "apoapsis": partial(apsis, "LOCMAX"),
        **{f"above_10deg_dss{number}": partial(above, f"DSS-{number}") for number in STATIONS},
    }
    answers = {}
    for name, search in questions.items():
        found, before = spice.cell_double(ROOM), time.process_time()
        search(found)
        seconds = time.process_time() - before
        windows = [list(spice.wnfetd(found, index)) for index in range(spice.wncard(found))]
        answers[name] = {"cpu_s": seconds, "et": [first for first, _ in windows] if "apsis" in name else windows}
    return answers


if __name__ == "__main__":
    load(Path(sys.argv[1]))
    print(sum(search["cpu_s"] for search in searches(sys.argv[2], sys.argv[3], sys.argv[4], 20).values()))
