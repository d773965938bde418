"""make_cases.py KERNELS FOLDER writes a Mars orbiter in each SPK type and frame that is read, and CSPICE's answers.

The orbits are drawn at random, so that they differ in shape, and in how they pass behind Mars.
"""

import json
import math
import os
import random
import struct
import sys
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import cspice
import numpy as np
import spiceypy as spice
from numpy.polynomial import chebyshev

GM = 42_828.37
# The margin of each segment around its case allows for light time.
MARGIN, LENGTH = 1800, 36_000
RECORD, DEGREE, RECORDS = 600, 11, (LENGTH + 2 * MARGIN) // 600
FRAMES = ["J2000", "ECLIPJ2000", "MARSIAU", "IAU_MARS", "B1950", "FK4", "ECLIPB1950", "DE-118", "ITRF93"]


class Orbit:
    def __init__(self, code: int, start: float, frame: str) -> None:
        draw = random.Random(f"{code}{os.environ.get('SEED', '')}").uniform
        self.code, self.frame, self.start, self.end = code, frame, start - MARGIN, start + LENGTH + MARGIN
        self.elements = [draw(3520, 4200), draw(0.005, 0.85), draw(0, math.pi), *(draw(0, 6) for _ in range(2)), -0.3]
        self.epochs = np.array(
            [self.start, *(self.start + 90 * (row + draw(-0.3, 0.3)) for row in range(1, 440)), self.end]
        )

    def state(self, et: float) -> Any:
        return spice.sxform("J2000", self.frame, et) @ spice.conics([*self.elements, self.start, GM], et)

    def states(self, epochs: Any) -> Any:
        return np.array([self.state(et) for et in epochs])

    def series(self, record: int) -> Any:
        """Chebyshev's coefficients for each of the six components."""
        points = chebyshev.chebpts1(DEGREE + 1)
        return chebyshev.chebfit(points, self.states(self.middle(record) + points * RECORD / 2), DEGREE).T

    def middle(self, record: int) -> float:
        return self.start + (record + 0.5) * RECORD

    def head(self) -> tuple[int, int, str, float, float, str]:
        return self.code, 499, self.frame, self.start, self.end, "made up"


def write_series(kind: int, handle: int, orbit: Orbit) -> None:
    series = [orbit.series(record) for record in range(RECORDS)]
    if kind == 14:
        spice.spk14b(handle, "made up", *orbit.head()[:5], DEGREE)
        for record, each in enumerate(series):
            middle = orbit.middle(record)
            spice.spk14a(handle, 1, [middle, RECORD / 2, *each.flat], [middle - RECORD / 2])
        spice.spk14e(handle)
    elif kind == 20:
        middles = orbit.states([orbit.middle(record) for record in range(RECORDS)])
        data = np.array(
            [np.c_[each[3:] * 10 / 2, middle[:3] / 2] for each, middle in zip(series, middles, strict=True)]
        ).ravel()
        day, fraction = divmod(orbit.start / 86400, 1)
        head = (*orbit.head()[:3], orbit.start + 1, orbit.end - 1, "made up")
        spice.spkw20(handle, *head, RECORD / 86400, RECORDS, DEGREE, data, 2.0, 10.0, 2451545 + day, fraction)
    else:
        write, rows = (spice.spkw02, 3) if kind == 2 else (spice.spkw03, 6)
        write(handle, *orbit.head(), RECORD, RECORDS, DEGREE, np.array(series)[:, :rows].ravel(), orbit.start)


def packets(orbit: Orbit, subtype: int, epochs: Any) -> Any:
    states = orbit.states(epochs)
    pulls = orbit.states(epochs + 0.5)[:, 3:] - orbit.states(epochs - 0.5)[:, 3:]
    return np.c_[states, states[:, 3:], pulls] if subtype == 0 else states


def even(write: Callable[..., None], degree: int) -> Callable[[int, Orbit], None]:
    def writer(handle: int, orbit: Orbit) -> None:
        epochs = np.arange(orbit.start, orbit.end + 90, 90)
        write(handle, *orbit.head(), degree, len(epochs), orbit.states(epochs), orbit.start, 90)

    return writer


def uneven(write: Callable[..., None], parameter: float) -> Callable[[int, Orbit], None]:
    def writer(handle: int, orbit: Orbit) -> None:
        write(handle, *orbit.head(), parameter, len(orbit.epochs), orbit.states(orbit.epochs), orbit.epochs)

    return writer


def type_18(subtype: int) -> Callable[[int, Orbit], None]:
    def writer(handle: int, orbit: Orbit) -> None:
        # Many short segments put many samples near the ends of a table.
        for first in range(0, 440, 10):
            epochs = orbit.epochs[first : first + 11]
            data = packets(orbit, subtype, epochs)
            spice.spkw18(handle, subtype, *orbit.head()[:3], epochs[0], epochs[-1], "made up", 7, data, epochs)

    return writer


def type_19(orbit: Orbit) -> list[float]:
    numbers: list[float] = []
    addresses = [1]
    for interval in range(110):
        subtype, epochs = interval % 3, orbit.epochs[4 * interval : 4 * interval + 5]
        numbers += [*packets(orbit, subtype, epochs).flat, *epochs, subtype, 8 if subtype == 1 else 4, len(epochs)]
        addresses.append(len(numbers) + 1)
    bounds = orbit.epochs[::4]
    return [*numbers, *bounds, bounds[99], *addresses, 1, 110]


def type_21(orbit: Orbit) -> list[float]:
    room, order, ends = 20, 8, np.arange(orbit.start + 120, orbit.end + 120, 120)
    steps = 20.0 * np.arange(1, room + 1)
    numbers: list[float] = []
    for end in ends:
        pulls = packets(orbit, 0, end - np.r_[0, steps[: order - 1]])[:, 9:]
        differences = np.zeros((3, room))
        differences[:, :order] = np.array([(-1) ** n * np.diff(pulls, n, axis=0)[0] for n in range(order)]).T
        numbers += [
            end,
            *steps,
            *orbit.state(end).reshape(2, 3).T.flat,
            *differences.flat,
            order + 1,
            order,
            order,
            order - 1,
        ]
    return [*numbers, *ends, *ends[99::100], room, len(ends)]


def write_raw(path: Path, orbit: Orbit, kind: int, numbers: list[float]) -> None:
    """SpiceyPy has no writer for these types."""
    first, free = 385, 385 + len(numbers)
    header = struct.pack("<8s2i60s3i8s", b"DAF/SPK ", 2, 6, b" " * 60, 2, 2, free, b"LTL-IEEE")
    codes = (orbit.code, 499, spice.namfrm(orbit.frame), kind, first, free - 1)
    summary = struct.pack("<5d6i", 0, 0, 1, orbit.start, orbit.end, *codes)
    data = header.ljust(1024, b"\0") + summary.ljust(1024, b"\0") + b" " * 1024 + np.array(numbers, "<f8").tobytes()
    path.write_bytes(data + bytes(-len(data) % 1024))


WRITERS: dict[str, Callable[[int, Orbit], None]] = {
    "2": lambda handle, orbit: write_series(2, handle, orbit),
    "3": lambda handle, orbit: write_series(3, handle, orbit),
    "8-even": even(spice.spkw08, 7),
    "8-odd": even(spice.spkw08, 6),
    "9-even": uneven(spice.spkw09, 15),
    "9-odd": uneven(spice.spkw09, 8),
    "12-even": even(spice.spkw12, 7),
    "12-odd": even(spice.spkw12, 5),
    "13-even": uneven(spice.spkw13, 27),
    "5": uneven(spice.spkw05, GM * 1.0001),
    "13-odd": uneven(spice.spkw13, 5),
    "14": lambda handle, orbit: write_series(14, handle, orbit),
    "18-hermite": type_18(0),
    "18-lagrange": type_18(1),
    "20": lambda handle, orbit: write_series(20, handle, orbit),
}
RAW = {"19": type_19, "21": type_21}


def main(kernels: Path, folder: Path) -> None:
    cspice.load(kernels / "all.tm")
    names = [spice.kdata(index, "ALL")[0] for index in range(1, spice.ktotal("ALL"))]
    listed, cases = [f"$SHARED/{name}" for name in names], []
    for number, name in enumerate([*WRITERS, *RAW]):
        start = datetime(2024, 1, 3) + timedelta(hours=39 * number)
        dates = [f"{start + timedelta(seconds=LENGTH * share / 37):%Y-%m-%dT%H:%M:%S.%f}Z" for share in range(38)]
        orbit = Orbit(-9100 - number, spice.str2et(dates[0]), FRAMES[number % len(FRAMES)])
        path = folder / f"type-{name}.bsp"
        if name in RAW:
            write_raw(path, orbit, int(name), RAW[name](orbit))
        else:
            handle = spice.spkopn(str(path), "made up", 0)
            WRITERS[name](handle, orbit)
            spice.spkcls(handle)
        spice.furnsh(str(path))
        listed.append(path.name)
        case = {"name": f"type {name} in {orbit.frame}", "spacecraft": orbit.code, "start": dates[0], "end": dates[-1]}
        samples = [cspice.sample(str(orbit.code), date) for date in dates]
        cases.append(case | {"samples": samples, "events": cspice.searches(str(orbit.code), dates[0], dates[-1], 10)})
    (folder / "table.json").write_text(json.dumps({"cases": cases}))
    quoted = "\n".join(f"'{name}'" for name in listed)
    symbols = f"PATH_SYMBOLS = 'SHARED'\nPATH_VALUES = '{kernels}'"
    (folder / "all.tm").write_text(f"\\begindata\n{symbols}\nKERNELS_TO_LOAD = (\n{quoted} )\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
