"""Results as Arrow tables, and those as data frames."""

import json
from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ._catalog import ActivityType, Resource
from ._connection import Answer
from ._values import typed, with_unit

Ask = Callable[[str, Mapping[str, Any]], Answer]

_NULLABLE = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}


def name_of(item: Resource | ActivityType | str) -> str:
    return item if isinstance(item, str) else item.name


def read_arrow(stream: memoryview) -> pa.Table:
    """The table keeps its numbers where they lie."""
    return pa.ipc.open_stream(pa.py_buffer(stream)).read_all()


def _table(answer: Answer) -> pa.Table:
    fields, columns = [], []
    for form, column in zip(answer["columns"], read_arrow(answer.attachments[0]).columns, strict=True):
        match form["meaning"]:
            case "date":
                column = column.cast(pa.timestamp("us", "UTC"))
            case "duration":
                column = column.cast(pa.duration("us"))
            case "category":
                column = column.dictionary_encode()
        notes = {"unit": form["unit"], "json": json.dumps(form["schema"]) if form["meaning"] == "json" else None}
        fields.append(pa.field(form["name"], column.type, metadata={key: it for key, it in notes.items() if it}))
        columns.append(column)
    return pa.table(columns, schema=pa.schema(fields))


def to_frame(table: pa.Table) -> pd.DataFrame:
    """Lists and structs become Python's, and the units go in `attrs["units"]`."""
    frame: pd.DataFrame = table.to_pandas(types_mapper=_NULLABLE.get)
    units = {}
    for place, field in enumerate(table.schema):
        notes = field.metadata or {}
        if b"unit" in notes:
            units[field.name] = notes[b"unit"].decode()
        if b"json" in notes:
            schema = json.loads(notes[b"json"])
            values = [text and typed(json.loads(text), schema) for text in table.column(place).to_pylist()]
            frame.isetitem(place, pd.Series(values, dtype=object).array)
    frame.attrs["units"] = units
    return frame


def _repeated(labels: Sequence[str | None], counts: Sequence[int]) -> pa.Array:
    """Each label as many times as its count says, with only the codes repeated."""
    encoded = pa.array(labels, pa.string()).dictionary_encode()
    return encoded.take(np.repeat(np.arange(len(labels), dtype=np.int32), counts))


class Tables:
    """The same tables as Arrow, which `polars.from_arrow(table, rechunk=False)` takes without copying their numbers.

    A column's unit is in its field's metadata, and a list or a struct is JSON.
    """

    def __init__(self, ask: Ask) -> None:
        self._ask = ask

    def profiles(self) -> pa.Table:
        answer = self._ask("table", {"kind": "profiles"})
        names, units, counts = ([resource[part] for resource in answer["resources"]] for part in range(3))
        table = _table(answer).add_column(0, "resource", _repeated(names, counts))
        return table.append_column("unit", _repeated(units, counts))

    def profile(self, resource: Resource | str) -> pa.Table:
        return _table(self._ask("table", {"kind": "profile", "resource": name_of(resource)}))

    def grid(self, step: timedelta | str, resources: Sequence[Resource | str] | None = None) -> pa.Table:
        chosen = [resources] if isinstance(resources, str) else resources
        names = None if chosen is None else [name_of(resource) for resource in chosen]
        return _table(self._ask("table", {"kind": "grid", "step": with_unit(step, "step"), "resources": names}))

    def spans(self, activity_type: ActivityType | str | None = None) -> pa.Table:
        kind = None if activity_type is None else name_of(activity_type)
        return _table(self._ask("table", {"kind": "spans", "type": kind}))
