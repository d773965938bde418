"""What a plan is made of."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, Literal, Self

from ._errors import RequestError
from ._values import native

Reals = frozenset[tuple[str, str]]
"""The parameters that take real numbers, each as its activity type and its name."""


@dataclass(frozen=True)
class Activity:
    """A type with its arguments. Calling one of `Mission.activities` makes one."""

    type: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    _reals: Reals = field(default=frozenset(), repr=False, compare=False, kw_only=True)


@dataclass(frozen=True)
class Anchor:
    """What an offset counts from: an edge of the directive with this id, or else of the plan."""

    edge: Literal["start", "end"] = "start"
    id: int | None = None

    @classmethod
    def start_of(cls, directive: "Directive | int") -> Self:
        return cls("start", id_of(directive))

    @classmethod
    def end_of(cls, directive: "Directive | int") -> Self:
        return cls("end", id_of(directive))

    def __str__(self) -> str:
        return f"{self.edge} of {'plan' if self.id is None else self.id}"


PLAN_START = Anchor()


@dataclass(frozen=True)
class Tag:
    name: str
    color: str | None = None


@dataclass(slots=True)
class Directive:
    """A request to start one activity. With no name, it is called after its type."""

    id: int
    type: str
    offset: timedelta
    arguments: dict[str, Any] = field(default_factory=dict)
    anchor: Anchor = PLAN_START
    name: str | None = None
    enabled: bool = True
    tags: list[Tag] = field(default_factory=list)
    metadata: dict[str, Any] = field(default_factory=dict)


def id_of(directive: Directive | int) -> int:
    return directive.id if isinstance(directive, Directive) else whole_id(directive)


def whole_id(id: Any) -> int:
    """pandas turns a column of ids with gaps into floats, which from 2^53 on may stand for another id."""
    id = native(id)
    if isinstance(id, float) and abs(id) >= 2**53:
        raise RequestError(f"the id {id} may have been rounded; keep ids as integers, in a column of type `Int64`")
    if not isinstance(id, int | float) or id % 1 != 0:
        raise RequestError(f"the id {id!r} is not a whole number")
    return int(id)
