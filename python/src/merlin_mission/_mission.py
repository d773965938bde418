"""The handle on a mission's program."""

import os
import shutil
import warnings
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack

from ._answers import Check, Diff, Explanation, explanation_of
from ._catalog import ActivityType, Catalog, Constraint, Model, Parameter, Resource, resources_of
from ._connection import Answer, Connection
from ._errors import ModelError, Problem, RequestError
from ._files import Inputs
from ._options import Options, options_json
from ._plan import Plan, plan_json, plan_of
from ._resimulation import Resimulation
from ._results import Results
from ._schedule import Schedule
from ._sweep import Sweep, sweep_here, sweep_on
from ._tables import name_of
from ._values import MICROSECOND, StrPath, Time, to_json, utc, with_unit

if TYPE_CHECKING:
    from distributed import Client


def _inputs(plan: Plan, options: Options) -> Inputs:
    form = options_json(options)
    return Inputs(state=form.get("resume")).including(plan.path, *form.get("correction_files", ()))


class Mission:
    """A mission's program, which runs until this is closed, or is dropped with all that came from it.

    `model` picks one of several in the program. `progress` lets long work show a bar. `timeout` is
    how many seconds the program gets to start.
    """

    def __init__(
        self, program: StrPath, *, model: str | None = None, progress: bool = True, timeout: float = 30.0
    ) -> None:
        path = os.path.abspath(program if os.path.isfile(program) else shutil.which(program) or program)
        command = [path] if model is None else [path, f"--model={model}"]
        self._connection = Connection(command, progress=progress, timeout=timeout)
        self._model = Model(self._connection)
        self.name = self._connection.model
        self.activities: Catalog[ActivityType] = self._model.activities
        self.configuration: Catalog[Parameter] = self._model.configuration
        self.constraints: Catalog[Constraint] = self._model.constraints

    def _subject(self, plan: Plan, options: Options) -> dict[str, Any]:
        if not isinstance(plan, Plan):
            raise RequestError(f"{plan!r:.80} is not a `Plan`; `read_plan` makes one of a file")
        for configuration in (plan.configuration, options.get("configuration") or {}):
            self._model.check(None, configuration, "configuration")
        for it in plan.directives:
            self._model.check(it.type, it.arguments, f"directive {it.id}: arguments")
        return {"plan": plan_json(plan), "options": options_json(options)}

    @cached_property
    def resources(self) -> Catalog[Resource]:
        """The resources in the default configuration."""
        return self._resources({})

    def resources_for(self, plan: Plan) -> Catalog[Resource]:
        """The resources as a plan configures them."""
        return self._resources(self._subject(plan, {}))

    def _resources(self, subject: Mapping[str, Any]) -> Catalog[Resource]:
        answer = self._connection.call("describe", subject)
        if answer["unbuilt"]:
            hint = "" if subject else "; to configure the model, use `resources_for(plan)`"
            raise ModelError(answer["unbuilt"] + hint)
        return resources_of(self._connection, answer.result)

    def read_plan(self, path: StrPath, **options: Unpack[Options]) -> Plan:
        """Reads a JSON or CSV plan. One that holds only directives needs `start` and `until`."""
        whole = Path(path).absolute()
        answer = self._connection.call("read", {"path": whole, "options": options_json(options)})
        return plan_of(answer["plan"], whole, self._model)

    def write_plan(self, plan: Plan, path: StrPath) -> None:
        """Writes CSV if the name ends in `.csv`, and otherwise JSON.

        A plan that was read from a file of that kind keeps its layout, so that a diff shows only the edits.
        It may replace a plan's file, but no data file of the model.
        In another folder, the paths of its data files are rewritten to name the same data, with a warning.
        """
        is_alike = plan.path is not None and plan.path.suffix == Path(path).suffix
        files = {"path": os.path.abspath(path), "like": plan.path if is_alike else None}
        subject = self._subject(plan, {})
        if os.path.isfile(path):
            self._with_data_files(Inputs(), self._connection.call("data_files", subject)).output(path)
        for note in self._connection.call("write", subject | files)["notes"]:
            warnings.warn(note, stacklevel=2)

    def _with_data_files(self, inputs: Inputs, answer: Answer) -> Inputs:
        return inputs.including(*(os.path.join(self._connection.cwd, it) for it in answer["data_files"]))

    def date(self, plan: Plan, time: Time) -> datetime:
        """The date of a mission time, such as `Sol 12 06:00`, on the clock that the plan configures."""
        micros: int = self._connection.call("time", self._subject(plan, {}) | {"time": with_unit(time, "time")})["time"]
        return utc(plan.start) + micros * MICROSECOND

    def validate(self, plan: Plan, **options: Unpack[Options]) -> list[Problem]:
        """Every problem of a plan, without simulating it."""
        problems = self._connection.call("validate", self._subject(plan, options))["problems"]
        return [Problem._from_json(problem) for problem in problems]

    def _run(self, plan: Plan, options: Options) -> Results:
        return Results(
            self._connection, self._connection.call("simulate", self._subject(plan, options)), _inputs(plan, options)
        )

    def simulate(self, plan: Plan, **options: Unpack[Options]) -> Results:
        """Runs a plan. If it halts, the `FaultError` has the results so far."""
        return self._run(plan, options)._unless_halted()

    def check(self, plan: Plan, rules: Sequence[str] = (), **options: Unpack[Options]) -> Check:
        """Runs a plan and checks it. As on the command line, a fault is one more way to fail."""
        return self._run(plan, options).check(rules)

    def diff(self, before: Plan, after: Plan, rules: Sequence[str] = (), **options: Unpack[Options]) -> Diff:
        """Runs two plans, and says what the second changes."""
        return self._run(before, options).diff(self._run(after, options), rules)

    def explain(self, plan: Plan, resource: Resource | str, at: Time, **options: Unpack[Options]) -> Explanation:
        """Says what gives a resource its value at some time."""
        subject = self._subject(plan, options)
        answer = self._connection.call(
            "explain", subject | {"resource": name_of(resource), "time": with_unit(at, "at")}
        )
        return explanation_of(answer, self._connection, subject)

    def resimulation(self, plan: Plan, **options: Unpack[Options]) -> Resimulation:
        """Opens a copy of the plan for editing."""
        session = self._connection.call("open", self._subject(plan, options))["session"]
        return Resimulation(self._model, session, plan, _inputs(plan, options))

    def schedule(
        self, plan: Plan, goals: Mapping[str, Any] | StrPath, *, judge: bool = False, **options: Unpack[Options]
    ) -> Schedule:
        """Runs goals, given as a file or as its contents, and gives the plan that they make of this one.

        With `judge` it places nothing, and says how well the plan meets the goals as it is.
        """
        params = self._subject(plan, options) | {"goals": _text_of(goals), "judge": judge}
        answer = self._connection.call("schedule", params)
        return Schedule(answer["text"], answer["account"], plan_of(answer["plan"], plan.path, self._model))

    def sweep(
        self,
        plan: Plan,
        spec: Mapping[str, Any] | StrPath,
        *,
        client: "Client | None" = None,
        threads: int | None = None,
        journal: StrPath | None = None,
        **options: Unpack[Options],
    ) -> Sweep:
        """Runs a plan many times, as a spec says that is given as a file or as its contents.

        With a `journal`, an interrupted sweep goes on where it stopped. With a Dask `client` it runs on that
        cluster, whose workers must find the program, the working directory and all files at the same paths.
        """
        params = self._subject(plan, options) | {"spec": _text_of(spec), "threads": threads or 0}
        inputs = _inputs(plan, options).including(journal, None if isinstance(spec, Mapping) else spec)
        if client is None:
            answer = sweep_here(self._connection, params, journal)
        elif journal is not None:
            raise RequestError("a sweep on a cluster keeps no `journal`")
        else:
            answer = sweep_on(client, self._connection, params)
        return Sweep(answer, self._with_data_files(inputs, answer))

    def close(self) -> None:
        """Ends the program. Frames that have been taken stay valid."""
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Mission {self.name} at {self._connection.command[0]}>"


def _text_of(file: Mapping[str, Any] | StrPath) -> str:
    return to_json(file, units=True) if isinstance(file, Mapping) else Path(file).read_text(encoding="utf-8-sig")
