"""What `check`, `diff` and `explain` answer. Each prints as the command does, and `data` is the command's JSON."""

import html
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from ._connection import Answer, Connection
from ._files import Inputs
from ._readings import Readings
from ._values import StrPath

DATE = "datetime64[us, UTC]"

# A notebook holds its outputs, and a browser stalls on a larger one.
_LARGEST_PAGE = 20_000_000


def frame_of(rows: Iterable[Mapping[str, Any]], columns: Mapping[str, str]) -> pd.DataFrame:
    """A frame that has these columns and types, even with no rows."""
    listed = list(rows)

    def column(name: str, kind: str) -> "pd.Series[Any]":
        cells = pd.Series([row.get(name) for row in listed], dtype=object)
        if kind == DATE:
            return pd.to_datetime(cells, utc=True, format="ISO8601").dt.as_unit("us")
        if kind == "timedelta":
            return pd.to_timedelta(cells.astype("Int64"), unit="us").dt.as_unit("us")
        return cells.infer_objects() if kind == "any" else cells.astype(pd.api.types.pandas_dtype(kind))

    return pd.DataFrame({name: column(name, kind) for name, kind in columns.items()})


def embedded(page: bytes | memoryview) -> str:
    """The page in a frame, in which it can reach nothing of the notebook."""
    if len(page) > _LARGEST_PAGE:
        return "<p>The report is too large for a notebook. Use <code>write_report</code>, and open the file.</p>"
    style = "width: 100%; height: 720px; border: 0"
    return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(str(page, "utf-8"))}"></iframe>'


@dataclass(frozen=True, repr=False)
class Worded:
    text: str
    data: Mapping[str, Any]

    def __repr__(self) -> str:
        return self.text


_WORST = {"message": "string", "quantity": "string", "value": "any", "limit": "any", "unit": "string"}


@dataclass(frozen=True, repr=False)
class Check(Worded):
    """What the mission's constraints make of a run. It is true if the run passes."""

    _readings: Readings = field(compare=False)

    @property
    def passed(self) -> bool:
        return bool(self.data["passed"])

    def __bool__(self) -> bool:
        return self.passed

    @property
    def violations(self) -> pd.DataFrame:
        """A row for each violation, with its worst value. A run can also fail for a fault or a validation."""

        def row(rule: Mapping[str, Any], it: Mapping[str, Any]) -> dict[str, Any]:
            ids = [activity["directive"] for activity in it["activities"] if activity["directive"] is not None]
            own = {"rule": rule["name"], "warning": rule["warning"], "waived": "reason" in it, "directives": ids}
            return {**it, **self._readings.worst(it["worst"]), **own, "duration": it["duration_us"]}

        rows = (row(rule, it) for rule in self.data["constraints"] for it in rule["violations"] + rule["waived"])
        times = {"start": DATE, "end": DATE, "duration": "timedelta"}
        rest = {"time": DATE, "directives": "object", "warning": "bool", "waived": "bool"}
        return frame_of(rows, {"rule": "string"} | times | _WORST | rest)


@dataclass(frozen=True, repr=False)
class Diff(Worded):
    """How a second run differs from a first. A notebook shows both in one report."""

    _page: Callable[[], memoryview]
    _inputs: Inputs
    _readings: Readings = field(compare=False)

    @property
    def worse(self) -> bool:
        return bool(self.data["worse"])

    @property
    def directives(self) -> pd.DataFrame:
        """A row for each directive that was added, removed, moved, changed or renumbered."""
        rows = (
            {**it, **(it["after"] or it["before"]), "moved": it["moved_us"], "fields": it["fields"]}
            for it in self.data["directives"]
        )
        own = {"change": "string", "id": "Int64", "type": "string", "name": "string"}
        return frame_of(rows, own | {"start": DATE, "moved": "timedelta", "fields": "object"})

    @property
    def resources(self) -> pd.DataFrame:
        """A row for each resource that differs, with its largest difference, or else its first."""

        def row(resource: Mapping[str, Any]) -> dict[str, Any]:
            name, change = resource["name"], resource["largest"] or resource["first"]
            values = {side: self._readings.value(name, change.get(side)) for side in ("before", "after")}
            return {"resource": name, "first": resource["first"]["time"], **change, **values}

        rows = map(row, self.data["resources"])
        return frame_of(rows, {"resource": "string", "first": DATE, "time": DATE, "before": "any", "after": "any"})

    @property
    def violations(self) -> pd.DataFrame:
        """A row for each violation that is gained or lost."""
        rows = (
            {"rule": rule["name"], "change": change, "message": it["message"], **it["whole"]}
            | self._readings.worst(it["worst"])
            for rule in self.data["constraints"]
            for change in ("gained", "lost")
            for it in rule[change]
        )
        return frame_of(rows, {"rule": "string", "change": "string", "start": DATE, "end": DATE} | _WORST)

    def write_report(self, path: StrPath) -> None:
        self._inputs.output(path).write_bytes(self._page())

    def _repr_html_(self) -> str:
        return embedded(self._page())


@dataclass(frozen=True, repr=False)
class Explanation(Worded):
    """What gives a resource its value at some time."""

    _readings: Readings = field(compare=False)

    @property
    def factors(self) -> pd.DataFrame:
        """The resource, and then all that it is derived from."""
        columns = {"name": "string", "value": "any", "rate": "float64", "unit": "string", "inputs": "object"}
        rows = ({**it, "value": self._readings.value(it["name"], it["value"])} for it in self.data["factors"])
        return frame_of(rows, columns)

    @property
    def effects(self) -> pd.DataFrame:
        """The effects that are listed for each factor."""
        rows = ({"factor": factor["name"], **it} for factor in self.data["factors"] for it in factor["effects"])
        who = {"directive": "Int64", "activities": "object", "daemon": "string", "source": "string"}
        return frame_of(rows, {"factor": "string", "time": DATE, "change": "any"} | who)


def check_of(answer: Answer, connection: Connection, subject: Mapping[str, Any]) -> Check:
    worst = (it["worst"] for rule in answer["check"]["constraints"] for it in rule["violations"] + rule["waived"])
    return Check(answer["text"], answer["check"], Readings(connection, subject, worst))


def explanation_of(answer: Answer, connection: Connection, subject: Mapping[str, Any]) -> Explanation:
    form = answer["explanation"]
    return Explanation(answer["text"], form, Readings(connection, subject, form["factors"]))


def readings_of_diff(form: Mapping[str, Any]) -> list[Mapping[str, Any] | None]:
    changes = (it["largest"] or it["first"] for it in form["resources"])
    worst = [it["worst"] for rule in form["constraints"] for it in rule["gained"] + rule["lost"]]
    return [*worst, *({"value": it.get(side)} for it in changes for side in ("before", "after"))]
