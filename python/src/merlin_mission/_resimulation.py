"""A plan that stays open in the mission's program, and runs again only from where it was edited."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any, Self

from ._answers import Check
from ._catalog import Model
from ._connection import Answer
from ._directives import PLAN_START, Activity, Anchor, Directive, id_of
from ._errors import FaultError
from ._files import Inputs
from ._plan import Plan, plan_of
from ._results import Queries, Results
from ._values import Time, given_fields, schema_at, with_unit


class Resimulation(Queries):
    """Takes edits, and answers as `Results` of the edited plan would. A refused edit changes nothing."""

    def __init__(self, model: Model, session: int, plan: Plan, inputs: Inputs) -> None:
        super().__init__(model.connection, {"session": session})
        self._model, self._path, self._inputs = model, plan.path, inputs
        self._types = {directive.id: directive.type for directive in plan.directives}

    def _ask(self, method: str, params: Mapping[str, Any]) -> Answer:
        try:
            return super()._ask(method, params)
        except FaultError as error:
            error.results = Results(self._connection, super()._ask("simulate", {}), self._inputs)
            raise

    def _edit(self, *edits: Mapping[str, Any]) -> Answer:
        return self._ask("edit", {"edits": edits})

    def add(self, activity: Activity, at: Time, *, anchor: Anchor = PLAN_START, name: str | None = None) -> int:
        """Adds a directive, and gives its id. With an anchor, `at` is the time after that."""
        with_unit(at, "at")
        self._model.check(activity.type, activity.arguments, "arguments")
        when = {"start": at} if anchor == PLAN_START else {"offset": at, "anchor": vars(anchor)}
        edit = {"op": "add", "type": activity.type, "arguments": activity.arguments, "name": name}
        id: int = self._edit(edit | when)["added"][0]
        self._types[id] = activity.type
        return id

    def remove(self, directive: Directive | int) -> None:
        """Removes a directive. What is anchored to it stays where it is."""
        self._edit({"op": "remove", "ids": [id_of(directive)]})

    def move(self, directive: Directive | int, to: Time) -> None:
        self._edit({"op": "set", "id": id_of(directive), "start": with_unit(to, "to")})

    def shift(self, directive: Directive | int, by: timedelta | str) -> None:
        self._edit({"op": "shift", "ids": [id_of(directive)], "by": with_unit(by, "by")})

    def enable(self, directive: Directive | int, enabled: bool = True) -> None:
        self._edit({"op": "set", "id": id_of(directive), "enabled": enabled})

    def change(self, directive: Directive | int, /, **arguments: Any) -> None:
        """Sets some of a directive's arguments. A dictionary changes only the fields that it gives."""
        self._set_arguments(id_of(directive), arguments)

    def configure(self, /, **arguments: Any) -> None:
        """Sets some arguments of the configuration, after which the whole plan runs again."""
        self._set_arguments(None, arguments)

    def _set_arguments(self, id: int | None, arguments: Mapping[str, Any]) -> None:
        kind = None if id is None else self._types.get(id, "")
        self._model.check(kind, arguments, "configuration" if id is None else f"directive {id}: arguments")
        schema = self._model.schema(kind)
        fields = (field for path, it in arguments.items() for field in given_fields(path, it, schema_at(schema, path)))
        self._edit(*({"op": "argument", "id": id, "path": path, "value": it} for path, it in fields))

    def undo(self) -> None:
        """Takes back the last edit that changed the plan."""
        self._ask("undo", {})

    def redo(self) -> None:
        self._ask("redo", {})

    def check(self, rules: Sequence[str] = (), during: tuple[Time, Time] | None = None) -> Check:
        """Checks constraints. With `during`, it runs only as much as the verdicts for that time need."""
        for time in during or ():
            with_unit(time, "during")
        return self._check(rules, during)

    def plan(self) -> Plan:
        """A copy of the plan with all edits made."""
        return plan_of(self._ask("plan", {})["plan"], self._path, self._model)

    def results(self) -> Results:
        """A run of the plan as it now stands, which later edits leave alone."""
        return Results(self._connection, self._ask("simulate", {}), self._inputs)._unless_halted()

    def close(self) -> None:
        """Frees its checkpoints, as dropping it also does."""
        self._release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
