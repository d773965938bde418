"""The results of a run, which stay in the mission's program until they are asked for."""

import os
import weakref
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

from ._answers import Check, Diff, Explanation, check_of, embedded, explanation_of, readings_of_diff
from ._catalog import ActivityType, Resource
from ._connection import Answer, Connection
from ._errors import Problem, RequestError, fault_error
from ._files import Inputs
from ._plot import plot
from ._readings import Readings
from ._tables import Tables, name_of, to_frame
from ._values import StrPath, Time, typed, with_unit

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def _patterns(rules: Sequence[str]) -> list[str]:
    return [rules] if isinstance(rules, str) else list(rules)


class Queries:
    """The questions that both `Results` and a `Resimulation` answer. Dates are in UTC."""

    def __init__(self, connection: Connection, subject: Mapping[str, int]) -> None:
        self._connection, self._subject = connection, subject
        self._release = weakref.finalize(self, connection.release, subject)

    def _ask(self, method: str, params: Mapping[str, Any]) -> Answer:
        return self._connection.call(method, {**self._subject, **params})

    @property
    def arrow(self) -> Tables:
        """The tables below as Arrow, for polars and others."""
        return Tables(self._ask)

    def value(self, resource: Resource | str, at: Time) -> Any:
        """A resource's value once all that happens at that instant has."""
        answer = self._ask("value", {"resource": name_of(resource), "time": with_unit(at, "at")})
        return typed(answer["value"], answer["schema"])

    def profile(self, resource: Resource | str) -> pd.DataFrame:
        """One resource's segments: `start`, `end`, `value` in its own type, and if it is continuous `rate` per second."""
        return to_frame(self.arrow.profile(resource))

    def profiles(self) -> pd.DataFrame:
        """The segments of all resources. A number is in `value`, with true as 1 and a duration in seconds.

        Anything else is in `text`, and so are the digits of an integer beyond 2^53.
        """
        return to_frame(self.arrow.profiles())

    def grid(self, step: timedelta | str, resources: Sequence[Resource | str] | None = None) -> pd.DataFrame:
        """Exact values at even steps of time, with a column for each resource."""
        frame = to_frame(self.arrow.grid(step, resources))
        # A resource may itself be called `time`.
        return frame.iloc[:, 1:].set_axis(pd.Index(frame.iloc[:, 0]))

    def spans(self, activity_type: ActivityType | str | None = None) -> pd.DataFrame:
        """A row for each activity. Those of one type also get a column for each argument and attribute."""
        frame = to_frame(self.arrow.spans(activity_type))
        frame.insert(list(frame.columns).index("end") + 1, "duration", frame["end"] - frame["start"])
        return frame

    def check(self, rules: Sequence[str] = ()) -> Check:
        """Checks the constraints whose names match one of the patterns, or all of them."""
        return self._check(rules, None)

    def _check(self, rules: Sequence[str], window: tuple[Time, Time] | None) -> Check:
        answer = self._ask("check", {"rules": _patterns(rules), "window": window})
        return check_of(answer, self._connection, self._subject)

    def explain(self, resource: Resource | str, at: Time) -> Explanation:
        answer = self._ask("explain", {"resource": name_of(resource), "time": with_unit(at, "at")})
        return explanation_of(answer, self._connection, self._subject)

    def plot(self, resource: Resource | str, axes: "Axes | None" = None, **style: Any) -> "Axes":
        """Draws a resource with matplotlib, which takes the `style`."""
        return plot(name_of(resource), self.profile(resource), axes, style)


class Results(Queries):
    """One run of a plan. A notebook shows its report. It can be asked for as long as its mission is open."""

    def __init__(self, connection: Connection, answer: Answer, inputs: Inputs) -> None:
        super().__init__(connection, {"run": answer["run"]})
        self._inputs = inputs.including(*(os.path.join(connection.cwd, it) for it in answer["data_files"]))
        self.start = datetime.fromisoformat(answer["start"])
        self.end = datetime.fromisoformat(answer["end"])
        self.complete: bool = answer["complete"]
        self.warnings = [Problem._from_json(problem) for problem in answer["problems"]]
        """The validations that the plan fails."""
        self.skipped: dict[int, str] = dict(answer["skipped"])
        """Why each directive that did not run did not."""
        self.notes: list[str] = answer["notes"]
        """What a resumed run has made of changes since the save."""
        self._fault = answer["fault"]

    def _unless_halted(self) -> "Results":
        if self._fault:
            error = fault_error(self._fault)
            error.results = self
            raise error
        return self

    def diff(self, after: "Results", rules: Sequence[str] = ()) -> Diff:
        """What another run of the same mission changes. `rules` chooses the rules to compare, as in `check`."""
        if after._connection is not self._connection:
            raise RequestError("both results must come from the same `Mission`")

        def ask(report: bool) -> Answer:
            runs = {"before": self._subject["run"], "after": after._subject["run"]}
            return self._connection.call("diff", runs | {"rules": _patterns(rules), "report": report})

        answer = ask(report=False)
        inputs = self._inputs.including(*after._inputs.files, after._inputs.state)
        readings = Readings(self._connection, after._subject, readings_of_diff(answer["diff"]))
        return Diff(answer["text"], answer["diff"], lambda: ask(report=True).attachments[0], inputs, readings)

    def write(
        self,
        path: StrPath,
        format: Literal["aerie", "plandev", "dataset", "csv", "parquet"] | None = None,
        step: timedelta | str | None = None,
    ) -> None:
        """Writes the file that `simulate --output` would."""
        whole = self._inputs.output(path)
        # A table of spans goes beside it, and an incomplete run under another name.
        for infix in (".spans", ".partial", ".spans.partial"):
            self._inputs.output(whole.parent / f"{whole.stem}{infix}{whole.suffix}")
        self._ask("export", {"path": whole, "format": format, "step": with_unit(step, "step")})

    def write_report(self, path: StrPath) -> None:
        self._ask("export", {"path": self._inputs.output(path), "format": "report"})

    def save_state(self, path: StrPath) -> None:
        """Writes the final state, from which another run can `resume`."""
        self._ask("export", {"path": self._inputs.output(path, is_state=True), "format": "state"})

    def __repr__(self) -> str:
        counts = {"skipped": self.skipped, "warnings": self.warnings, "notes": self.notes}
        remarks = "".join(f", {name}: {len(items)}" for name, items in counts.items() if items)
        return f"<Results from {self.start} to {self.end}{'' if self.complete else ', incomplete'}{remarks}>"

    def _repr_html_(self) -> str:
        return embedded(self._ask("export", {"format": "report"}).attachments[0])
