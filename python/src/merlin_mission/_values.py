"""Python's values as JSON, and back."""

import json
import os
from collections.abc import Callable, Mapping
from datetime import UTC, datetime, timedelta
from enum import Enum
from typing import Any

import numpy as np

from ._errors import RequestError

Time = datetime | timedelta | str
"""A date, a time after the plan's start, or text for either. Text may be a mission time."""

StrPath = str | os.PathLike[str]
Schema = Mapping[str, Any]

MICROSECOND = timedelta(microseconds=1)


def utc(date: datetime) -> datetime:
    """A date with no zone is in UTC, as in plan files."""
    return date.replace(tzinfo=UTC) if date.tzinfo is None else date.astimezone(UTC)


def _plain(value: object) -> object:
    if isinstance(value, np.datetime64 | np.timedelta64):
        value = value.astype(f"{value.dtype.char}8[us]").item()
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


def typed(value: Any, schema: Schema, read_duration: Callable[[str], object] | None = None) -> Any:
    """The value with a `timedelta` wherever its schema has a duration."""
    match schema["type"], value:
        case "duration", int():
            return value * MICROSECOND
        case "duration", str() if read_duration:
            return read_duration(value)
        case "series", list():
            return [typed(item, schema["items"], read_duration) for item in value]
        case "struct", dict():
            fields = schema["items"]
            return {
                name: typed(it, fields[name], read_duration) if name in fields else it for name, it in value.items()
            }
    return value


def note(schema: Schema, name: str) -> str | None:
    """A schema's `unit` or `description`."""
    text: str | None = schema.get("metadata", {}).get(name, {}).get("value")
    return text
