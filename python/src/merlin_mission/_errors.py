"""The exceptions, and how the protocol's errors become them."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal, Self

if TYPE_CHECKING:
    from ._results import Results


@dataclass(frozen=True)
class Problem:
    """One thing that is wrong with a plan. An error refuses it, and a warning is a failed validation."""

    severity: Literal["error", "warning"]
    directive: int | None
    path: str
    message: str
    cell: str | None = None

    @classmethod
    def _from_json(cls, form: Mapping[str, Any]) -> Self:
        return cls(form["severity"], form["directive"], form["path"], form["message"], form.get("cell"))


class MerlinError(Exception):
    """The base of this package's exceptions."""


class ProgramError(MerlinError):
    """The mission's program cannot be started, is no mission, has died or has been closed."""


class VersionError(ProgramError):
    """The program speaks another version of the protocol."""


class RequestError(MerlinError, ValueError):
    """An argument is malformed, or names something that the mission does not have."""


class UnknownNameError(RequestError, KeyError, AttributeError):
    """A catalog has no such name. The message suggests one."""

    def __str__(self) -> str:
        # A KeyError would put quotes around it.
        return str(self.args[0])


class PlanError(MerlinError):
    """A plan, an edit, a sweep's spec or a file of goals is refused."""

    problems: list[Problem]


class ModelError(MerlinError):
    """The model cannot be built."""


class StateError(MerlinError):
    """A saved state is missing, cannot be read, or does not fit the model or the plan."""


class FaultError(MerlinError):
    """The run halted."""

    cause: str
    date: datetime
    resource: str | None
    directives: list[int]
    source: str | None
    results: "Results | None" = None
    """The results up to the fault."""

    def __reduce__(self) -> tuple[Any, ...]:
        # The results live in a program that cannot follow them to another process.
        return type(self), self.args, self.__dict__ | {"result": None}


def fault_error(form: Mapping[str, Any]) -> FaultError:
    error = FaultError(form["text"])
    error.cause, error.date = form["message"], datetime.fromisoformat(form["date"])
    error.resource, error.directives, error.source = form["resource"], form["directives"], form["source"]
    return error


_KINDS: dict[str, type[Exception]] = {
    "version": VersionError,
    "request": RequestError,
    "model": ModelError,
    "state": StateError,
    "io": OSError,
}


def error_of(form: Mapping[str, Any]) -> Exception:
    if form["kind"] == "fault":
        return fault_error(form["fault"])
    if form["kind"] == "plan":
        error = PlanError(form["message"])
        error.problems = [Problem._from_json(problem) for problem in form.get("problems", [])]
        return error
    return _KINDS.get(form["kind"], MerlinError)(form["message"])
