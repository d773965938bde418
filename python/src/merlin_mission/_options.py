"""The options that every kind of run takes."""

import os
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, TypedDict

from ._values import StrPath, Time, with_unit


class Options(TypedDict, total=False):
    """How to run a plan. They match the flags of the command line."""

    configuration: Mapping[str, Any]
    """Arguments that are laid over the plan's. A nested dictionary changes only the fields that it gives."""
    start: datetime | str
    until: Time
    seed: int
    resume: StrPath
    """A file that `Results.save_state` or `--save` has written."""
    corrections: Mapping[str, Any] | StrPath
    """Values that replace those of that state, or a file of them."""
    restart: Sequence[str] | str
    keep_going: bool


def options_json(options: Options) -> dict[str, Any]:
    """Paths become absolute, since the program keeps the working directory in which it was started."""
    form: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    with_unit(form.get("until"), "until")
    if isinstance(form.get("restart"), str):
        form["restart"] = [form["restart"]]
    if "resume" in form:
        form["resume"] = os.path.abspath(form["resume"])
    if not isinstance(form.get("corrections", {}), Mapping):
        form["correction_files"] = [os.path.abspath(form.pop("corrections"))]
    return form
