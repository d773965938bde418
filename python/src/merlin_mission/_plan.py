"""Plans as plain data."""

import copy
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, Self

import pandas as pd

from ._catalog import Model
from ._directives import PLAN_START, Activity, Anchor, Directive, Reals, Tag, id_of
from ._errors import RequestError
from ._plan_frames import directives_of, keep_whole_numbers, to_frame
from ._values import MICROSECOND, native, utc, with_unit


@dataclass(frozen=True)
class Waiver:
    """Leave to break one rule within one interval."""

    rule: str
    start: datetime
    end: datetime
    reason: str


@dataclass(slots=True)
class Plan:
    """Activities to start, the time that they lie in, and the model's configuration.

    Change it as any other data. The mission judges it when it is used.
    """

    start: datetime
    duration: timedelta
    name: str = "plan"
    configuration: dict[str, Any] = field(default_factory=dict)
    directives: list[Directive] = field(default_factory=list, repr=False)
    waivers: list[Waiver] = field(default_factory=list, repr=False)
    tags: list[Tag] = field(default_factory=list, repr=False)
    window: tuple[datetime, timedelta] | None = field(default=None, repr=False)
    """The start and the length of the time to simulate, if that is not the whole plan."""
    path: Path | None = field(default=None, compare=False)
    """The file that it was read from, beside which its data files are looked for."""
    needs_state: bool = field(default=False, repr=False)
    """Whether it continues from a saved state, so that a run without `resume` is refused."""
    _highest: tuple[int, int] = field(default=(0, 0), init=False, repr=False, compare=False)
    _reals: Reals = field(default=frozenset(), init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        self.start, self.duration = native(self.start), native(self.duration)
        if not isinstance(self.start, datetime) or not isinstance(self.duration, timedelta):
            raise RequestError(f"a plan needs a datetime and a timedelta, not {self.start!r} and {self.duration!r}")
        self.start = utc(self.start)

    @property
    def end(self) -> datetime:
        return utc(self.start) + self.duration

    def __getitem__(self, id: int) -> Directive:
        """The directive with this id."""
        for directive in self.directives:
            if directive.id == id:
                return directive
        raise KeyError(f"the plan has no directive with the id {id!r}")

    # Without this, Python would iterate by asking for the ids from 0 on.
    __iter__ = None

    def add(
        self, activity: Activity, at: datetime | timedelta, *, anchor: Anchor = PLAN_START, name: str | None = None
    ) -> Directive:
        """Adds a directive at a date, or this long after its anchor. Its id is above all the others."""
        at = native(at)
        if not isinstance(at, datetime | timedelta):
            raise RequestError(f"{at!r} is no datetime or timedelta; `Mission.date` makes one of text")
        if isinstance(at, datetime):
            if anchor != PLAN_START:
                raise RequestError("a date cannot be anchored; give a timedelta")
            at = utc(at) - utc(self.start)
        # Unless the list has changed since the last call, there is no need to search it.
        count, highest = self._highest
        if count != len(self.directives) or (count and self.directives[-1].id != highest):
            # An anchor to a directive that has been removed must not come to mean the new one.
            highest = max([0, *(max(it.id, it.anchor.id or 0) for it in self.directives)])
        arguments = copy.deepcopy(dict(activity.arguments))
        self.directives.append(Directive(highest + 1, activity.type, at, arguments, anchor, name))
        if not activity._reals <= self._reals:
            self._reals |= activity._reals
        self._highest = (len(self.directives), highest + 1)
        return self.directives[-1]

    def remove(self, directive: Directive | int) -> None:
        """Takes a directive out. Anchors to it must be changed before the plan can run."""
        self.directives.remove(self[id_of(directive)])

    def copy(self) -> Self:
        """A copy that shares nothing with this plan."""
        return copy.deepcopy(self)

    def to_frame(self) -> pd.DataFrame:
        """A row for each directive, and a column for each argument.

        One that counts from the plan's start has a `start`, and any other an `anchor` and an `offset`.
        """
        return to_frame(self.directives, utc(self.start), self._reals)

    def with_frame(self, frame: pd.DataFrame) -> Self:
        """A copy whose directives are the rows of such a frame, which need only a `type` and a time."""
        plan = self.copy()
        plan.directives = directives_of(frame, utc(self.start))
        keep_whole_numbers(plan.directives, self.directives)
        return plan


def plan_json(plan: Plan) -> dict[str, Any]:
    names = [it.name for it in fields(Directive)]

    def directive(it: Directive) -> dict[str, Any]:
        with_unit(it.offset, f"directive {it.id}: offset")
        return {name: getattr(it, name) for name in names} | {
            "anchor": vars(it.anchor),
            "tags": [vars(tag) for tag in it.tags],
        }

    return {
        "name": plan.name,
        "start": plan.start,
        "duration": with_unit(plan.duration, "duration"),
        "configuration": plan.configuration,
        "tags": [vars(tag) for tag in plan.tags],
        "waivers": [vars(waiver) for waiver in plan.waivers],
        "needs_state": plan.needs_state,
        "window": plan.window and {"start": plan.window[0], "duration": with_unit(plan.window[1], "window")},
        "folder": os.path.abspath(plan.path.parent if plan.path else "."),
        "directives": [directive(it) for it in plan.directives],
    }


def plan_of(form: Mapping[str, Any], path: Path | None, model: Model) -> Plan:
    def directive(it: Mapping[str, Any]) -> Directive:
        return Directive(
            id=it["id"],
            type=it["type"],
            offset=it["offset"] * MICROSECOND,
            arguments=model.typed(it["type"], it["arguments"]),
            anchor=Anchor(**it["anchor"]),
            name=None if it["name"] == it["type"] else it["name"],
            enabled=it["enabled"],
            tags=[Tag(**tag) for tag in it["tags"]],
            metadata=it["metadata"],
        )

    date, window = datetime.fromisoformat, form["window"]
    plan = Plan(
        start=date(form["start"]),
        duration=form["duration"] * MICROSECOND,
        name=form["name"],
        configuration=model.typed(None, form["configuration"]),
        directives=[directive(it) for it in form["directives"]],
        waivers=[Waiver(it["rule"], date(it["start"]), date(it["end"]), it["reason"]) for it in form["waivers"]],
        tags=[Tag(**tag) for tag in form["tags"]],
        window=window and (date(window["start"]), window["duration"] * MICROSECOND),
        path=path,
        needs_state=form["needs_state"],
    )
    plan._reals = model.reals
    return plan
