"""Python's values as JSON, and back."""

import json
import math
import os
from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime, timedelta
from enum import Enum
from numbers import Real
from typing import Any, TypeVar

import numpy as np

from ._errors import RequestError

Time = datetime | timedelta | str
"""A date, a time after the plan's start, or text for either. Text may be a mission time."""

StrPath = str | os.PathLike[str]
Schema = Mapping[str, Any]
_Time = TypeVar("_Time")

MICROSECOND = timedelta(microseconds=1)
ANY_VALUE: Schema = {"type": "struct", "items": {}}
_OPTION = {"present", "value"}


def utc(date: datetime) -> datetime:
    """A date with no zone is in UTC, as in plan files."""
    return date.replace(tzinfo=UTC) if date.tzinfo is None else date.astimezone(UTC)


def native(value: Any) -> Any:
    """One of NumPy's scalars as Python's. By itself, NumPy would turn nanoseconds into an integer."""
    if isinstance(value, np.datetime64 | np.timedelta64):
        return value.astype(f"{value.dtype.char}8[us]").item()
    return value.item() if isinstance(value, np.generic) else value


def with_unit(time: _Time, place: str) -> _Time:
    """Refuses a bare number, which the program would take for microseconds where seconds or hours were meant."""
    number = native(time)
    if isinstance(number, Real) and number != 0:
        raise RequestError(f"{place}: {number} has no unit; give a timedelta")
    return time


def _plain(value: object) -> object:
    if isinstance(value, np.datetime64 | np.timedelta64):
        value = native(value)
    match value:
        case timedelta():
            return value // MICROSECOND
        case datetime():
            return utc(value).strftime("%Y-%m-%dT%H:%M:%S.%fZ").replace(".000000", "")
        case np.ndarray():
            return list(value) if value.ndim else value[()]
        case np.generic():
            return value.item()
        case os.PathLike():
            return os.fspath(value)
        case Enum():
            return value.name
        case Mapping():
            return dict(value)
    raise RequestError(f"{value!r} cannot be given to a mission")


def _plain_with_units(value: object) -> object:
    plain = _plain(value)
    return f"{plain}us" if isinstance(value, timedelta | np.timedelta64) else plain


def to_json(value: object, *, units: bool = False) -> str:
    """Durations become microseconds, or with `units` text."""
    try:
        return json.dumps(value, default=_plain_with_units if units else _plain, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise RequestError(str(error)) from None


def _fields(schema: Schema) -> Mapping[str, Schema]:
    fields: Mapping[str, Schema] = schema["items"] if schema["type"] == "struct" else {}
    return fields


def _map_leaves(value: Any, schema: Schema, place: str, change: Callable[[Any, str, str], Any]) -> Any:
    """Gives `change` each innermost value, with its type and its place."""
    match schema["type"], value:
        case "series", list() | tuple() | np.ndarray():
            return [_map_leaves(it, schema["items"], f"{place}[{at}]", change) for at, it in enumerate(value)]
        case _, Mapping() if value.keys() == _OPTION and _fields(schema).keys() != _OPTION:
            # An `Option` has the schema of its content, even where it is spelled out.
            return {**value, "value": _map_leaves(value["value"], schema, place, change)}
        case "struct", list() | tuple() if list(schema["items"]) == [str(at) for at in range(len(value))]:
            return [_map_leaves(it, schema["items"][str(at)], f"{place}[{at}]", change) for at, it in enumerate(value)]
        case "struct", Mapping():
            fields = schema["items"]
            return {
                name: _map_leaves(it, fields[name], f"{place}.{name}", change) if name in fields else it
                for name, it in value.items()
            }
    return change(value, schema["type"], place)


def typed(value: Any, schema: Schema, read_duration: Callable[[str], object] | None = None) -> Any:
    """The value with a `timedelta` wherever its schema has a duration."""

    def change(leaf: Any, kind: str, _: str) -> Any:
        match kind, leaf:
            case "duration", int() | float() if leaf == int(leaf):
                return int(leaf) * MICROSECOND
            case "duration", str() if read_duration:
                return read_duration(leaf)
        return leaf

    return _map_leaves(value, schema, "", change)


def check_arguments(arguments: Mapping[str, Any], schema: Schema, place: str) -> None:
    """Refuses what JSON would misstate: a duration with no unit, and a number that is not finite."""

    def check(leaf: Any, kind: str, place: str) -> None:
        if isinstance(leaf, float | np.floating) and not math.isfinite(leaf):
            raise RequestError(f"{place}: {leaf} is not a finite number")
        if kind == "duration":
            with_unit(leaf, place)

    for path, value in arguments.items():
        _map_leaves(value, schema_at(schema, str(path)), f"{place}.{path}", check)


def schema_at(schema: Schema, path: str) -> Schema:
    """The schema of a field, where dots lead into structs. The program refuses a path that leads nowhere."""
    fields = _fields(schema)
    if path in fields:
        return fields[path]
    outer, _, rest = path.partition(".")
    return schema_at(fields[outer], rest) if outer in fields else ANY_VALUE


def _is_partial(value: Any, schema: Schema) -> bool:
    """Whether it is a struct that leaves out fields, at any depth. An enum with data leaves out its other variants."""
    fields = _fields(schema)
    is_enum = fields.get("kind", ANY_VALUE)["type"] == "variant" and fields.keys() - {"kind"} <= {
        variant["key"] for variant in fields["kind"]["variants"]
    }
    if not isinstance(value, Mapping) or is_enum or any(name not in fields or "." in name for name in value):
        return False
    return len(value) < len(fields) or any(_is_partial(it, fields[name]) for name, it in value.items())


def given_fields(path: str, value: Any, schema: Schema) -> Iterator[tuple[str, Any]]:
    """Splits a partial struct into the paths of the fields that it gives."""
    if _is_partial(value, schema):
        for name, inner in value.items():
            yield from given_fields(f"{path}.{name}", inner, schema["items"][name])
    else:
        yield path, value


def note(schema: Schema, name: str) -> str | None:
    """A schema's `unit` or `description`."""
    text: str | None = schema.get("metadata", {}).get(name, {}).get("value")
    return text
