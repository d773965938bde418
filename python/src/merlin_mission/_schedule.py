"""What running goals answers."""

from dataclasses import dataclass

import pandas as pd

from ._answers import DATE, Worded, frame_of
from ._plan import Plan


@dataclass(frozen=True, repr=False)
class Schedule(Worded):
    """A plan with what its goals have placed. It prints as the command does, and `data` is the command's JSON."""

    plan: Plan

    @property
    def satisfied(self) -> bool:
        return bool(self.data["satisfied"])

    @property
    def goals(self) -> pd.DataFrame:
        """A row for each goal, with the ids of the directives that it has placed."""
        counts = {"satisfied": "bool", "needs": "Int64", "met": "Int64", "value": "float64"}
        return frame_of(self.data["goals"], {"name": "string"} | counts | {"placed": "object"})

    @property
    def requests(self) -> pd.DataFrame:
        """A row for each request, with whether it is met and the ids of the directives that meet it."""
        rows = ({"goal": goal["name"], **request} for goal in self.data["goals"] for request in goal["requests"])
        columns = {"goal": "string", "name": "string", "value": "float64", "met": "bool", "directives": "object"}
        return frame_of(rows, columns)

    @property
    def unmet(self) -> pd.DataFrame:
        """A row for each need that is not met, with what was tried for it."""
        rows = ({"goal": goal["name"], **need} for goal in self.data["goals"] for need in goal["unmet"])
        return frame_of(rows, {"goal": "string", "need": "string", "start": DATE, "end": DATE, "tried": "object"})
