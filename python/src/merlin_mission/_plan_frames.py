"""Directives as the rows of a data frame, and back."""

import contextlib
import copy
import itertools
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any

import numpy as np
import pandas as pd

from ._directives import PLAN_START, Anchor, Directive, Reals, Tag, whole_id
from ._errors import RequestError
from ._values import native, to_json, utc

_OWN = {
    "id": "int64",
    "type": "string",
    "name": "string",
    "start": "datetime64[us, UTC]",
    "anchor": "string",
    "offset": "timedelta64[us]",
    "enabled": "bool",
    "tags": "object",
    "metadata": "string",
}

# A parameter that is named like one of the columns above has this before its name.
_PREFIX = "arguments."

# An empty cell leaves a parameter its default, so an `Option` that is absent is spelled out.
_ABSENT = {"present": False, "value": None}

_DTYPES = {bool: "boolean", int: "Int64", float: "Float64", str: "string", timedelta: "timedelta64[us]"}


def _column(values: list[Any], is_real: bool) -> "pd.Series[Any]":
    """A column takes a type of its own only where that loses nothing."""
    given = [value for value in values if value is not None]
    kinds = {type(value) for value in given}
    if is_real and int in kinds:
        kinds.add(float)
    if any(isinstance(value, int) and abs(value) > 2**53 for value in given):
        kinds = {object}
    kind = float if kinds == {int, float} else kinds.pop() if len(kinds) == 1 else object
    return pd.Series(values, dtype=_DTYPES.get(kind, "object"))


def to_frame(directives: Sequence[Directive], start: datetime, reals: Reals) -> pd.DataFrame:
    def own(it: Directive) -> tuple[Any, ...]:
        timing = (start + it.offset, None, None) if it.anchor == PLAN_START else (None, str(it.anchor), it.offset)
        # Parquet takes no objects and no empty dictionary, and would give each dictionary the keys of all others.
        metadata = to_json(it.metadata) if it.metadata else None
        return it.id, it.type, it.name, *timing, it.enabled, [vars(tag) for tag in it.tags], metadata

    def argument(it: Directive, name: str) -> Any:
        return dict(_ABSENT) if it.arguments.get(name, ...) is None else it.arguments.get(name)

    directives = copy.deepcopy(directives)
    rows = [own(it) for it in directives]
    columns = {name: pd.Series([row[at] for row in rows], dtype=kind) for at, (name, kind) in enumerate(_OWN.items())}
    types = {it.type for it in directives}
    for name in dict.fromkeys(name for it in directives for name in it.arguments):
        heading = _PREFIX + name if name in _OWN or name.startswith(_PREFIX) else name
        is_real = any((kind, name) in reals for kind in types)
        columns[heading] = _column([argument(it, name) for it in directives], is_real)
    return pd.DataFrame(columns)


def keep_whole_numbers(directives: Sequence[Directive], originals: Sequence[Directive]) -> None:
    """A column of floats must not turn the `2000` of a file into `2000.0`."""
    written = {it.id: it.arguments for it in originals}
    for it in directives:
        for name, value in it.arguments.items():
            was_whole = type(written.get(it.id, {}).get(name)) is int
            if was_whole and isinstance(value, float) and value.is_integer() and abs(value) <= 2**53:
                it.arguments[name] = int(value)


def _plain(cell: Any) -> Any:
    match cell:
        case pd.Timestamp():
            return cell.round("us").to_pydatetime()
        case pd.Timedelta():
            return cell.round("us").to_pytimedelta()
        case np.ndarray() if cell.ndim:
            return [_plain(it) for it in cell]
        case np.generic():
            return native(cell)
    return None if isinstance(cell, dict) and cell == _ABSENT else copy.deepcopy(cell)


def _anchor(cell: Anchor | str) -> Anchor:
    found = re.fullmatch(r"(start|end) of (plan|-?\d+)", str(cell).strip().lower())
    if not found:
        raise RequestError(f"{cell!r} is not an anchor; write it like `start of 7`, `end of 7` or `end of plan`")
    return Anchor("start" if found[1] == "start" else "end", None if found[2] == "plan" else int(found[2]))


def _tag(cell: Any) -> Tag:
    match cell:
        case Tag():
            return cell
        case str():
            return Tag(cell)
        case {"name": str(name)}:
            return Tag(name, cell.get("color"))
    raise RequestError(f"{cell!r} is not a tag; give its name")


def _metadata(cell: Any) -> dict[str, Any]:
    with contextlib.suppress(ValueError):
        cell = json.loads(cell) if isinstance(cell, str) else cell
    if not isinstance(cell, Mapping):
        raise RequestError("`metadata` must be a dictionary, or one as JSON")
    return dict(cell)


def _directive(row: dict[str, Any], id: int, start: datetime) -> Directive:
    anchor, date, offset = _anchor(row.get("anchor", PLAN_START)), row.get("start"), row.get("offset")
    for name, cell, reader in (("start", date, "to_datetime"), ("offset", offset, "to_timedelta")):
        if isinstance(cell, str):
            raise RequestError(f"`{name}` is the text {cell!r}; convert the column with `pandas.{reader}`")
    if isinstance(date, timedelta) and offset is None and anchor == PLAN_START:
        offset = date
    elif isinstance(date, datetime) and offset is None and anchor == PLAN_START:
        offset = utc(date) - start
    elif date is not None or not isinstance(offset, timedelta):
        raise RequestError("give either a datetime as `start`, or a timedelta as `offset` with any `anchor`")
    if "type" not in row:
        raise RequestError("it has no `type`")
    if row.get("enabled", True) not in (True, False):
        raise RequestError(f"`enabled` is {row['enabled']!r}, and must be True or False")
    tags = row.get("tags", [])
    if isinstance(tags, str) and tags.startswith("["):
        raise RequestError("`tags` is a list as text; to keep a plan as CSV, use `write_plan` and `read_plan`")
    return Directive(
        id=id,
        type=row["type"],
        offset=offset,
        arguments={name.removeprefix(_PREFIX): cell for name, cell in row.items() if name not in _OWN},
        anchor=anchor,
        name=row.get("name"),
        enabled=bool(row.get("enabled", True)),
        tags=[_tag(tag) for tag in ([tags] if isinstance(tags, str) else tags)],
        metadata=_metadata(row.get("metadata", {})),
    )


def directives_of(frame: pd.DataFrame, start: datetime) -> list[Directive]:
    if frame.columns.has_duplicates:
        raise RequestError(f"the column {frame.columns[frame.columns.duplicated()][0]!r} is there twice")
    if frame.index.name == "id" and "id" not in frame.columns:
        frame = frame.reset_index()
    rows = [
        {str(name): _plain(cell) for name, cell in row.items() if not (pd.api.types.is_scalar(cell) and pd.isna(cell))}
        for row in frame.to_dict("records")
    ]
    taken: set[int] = set()
    anchors = []
    for label, row in zip(frame.index, rows, strict=True):
        with _in_row(label):
            anchors.append(_anchor(row.get("anchor", PLAN_START)).id or 0)
            if "id" in row:
                row["id"] = whole_id(row["id"])
                if row["id"] in taken:
                    raise RequestError(f"the id {row['id']} is there twice; leave it empty to get a new one")
                taken.add(row["id"])
    # An anchor to a row that has been dropped must not come to mean a new one. With no ids, rows count from 1.
    free = itertools.count(max([0, *taken, *anchors]) + 1 if taken else 1)
    directives = []
    for label, row in zip(frame.index, rows, strict=True):
        with _in_row(label):
            directives.append(_directive(row, row["id"] if "id" in row else next(free), start))
    return directives


@contextlib.contextmanager
def _in_row(label: object) -> Iterator[None]:
    try:
        yield
    except RequestError as error:
        raise RequestError(f"row {label}: {error}") from None
