"""Gives Python's types to the values in what `check`, `diff` and `explain` answer."""

import contextlib
from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import Any

from ._connection import Connection
from ._errors import RequestError
from ._values import ANY_VALUE, MICROSECOND, Schema, typed


class Readings:
    """It asks the program at once for all that it needs, so that an answer outlasts its mission.

    A reading has a `value` of the resource or expression `quantity`, and may have a `limit`.
    """

    def __init__(
        self, connection: Connection, subject: Mapping[str, Any], readings: Iterable[Mapping[str, Any] | None]
    ) -> None:
        given = [it for it in readings if it]
        self._schemas: dict[str, Schema] = {}
        self._durations: dict[str, timedelta] = {}
        # A description builds the model, so it is spared where no value can hold microseconds.
        if any(it.get("limit") is None and type(it["value"]) in (int, list, dict) for it in given):
            self._schemas = {it["name"]: it["schema"] for it in connection.call("describe", subject)["resources"]}
        # Only numbers and durations have limits, and the durations come as text.
        for text in {it[part] for it in given if isinstance(it.get("limit"), str) for part in ("value", "limit")}:
            with contextlib.suppress(RequestError):
                self._durations[text] = connection.call("duration", {"duration": text})["duration"] * MICROSECOND

    def value(self, resource: str, value: Any) -> Any:
        return typed(value, self._schemas.get(resource, ANY_VALUE))

    def worst(self, reading: Mapping[str, Any] | None) -> dict[str, Any]:
        if not reading:
            return {}
        if reading.get("limit") is None:
            return {**reading, "value": self.value(reading["quantity"], reading["value"])}
        return {**reading, **{part: self._durations.get(reading[part], reading[part]) for part in ("value", "limit")}}
