"""What a model offers, in a form that a notebook can list and complete."""

import inspect
import keyword
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, Generic, TypeVar

import pandas as pd

from ._connection import Connection
from ._directives import Activity, Reals
from ._errors import RequestError, UnknownNameError
from ._values import ANY_VALUE, MICROSECOND, Schema, check_arguments, note, typed


@dataclass(frozen=True)
class Parameter:
    """An argument of an activity type or of the configuration."""

    name: str
    type: str
    unit: str | None
    required: bool
    default: Any
    range: str | None
    description: str | None
    schema: Schema = field(repr=False)


@dataclass(frozen=True)
class Resource:
    name: str
    type: str
    unit: str | None
    continuous: bool
    description: str | None
    schema: Schema = field(repr=False)


@dataclass(frozen=True)
class Constraint:
    name: str
    warning: bool
    description: str | None


class ActivityType:
    """Calling it with arguments gives an `Activity`, or at once a `PlanError` that says what is wrong."""

    def __init__(self, connection: Connection, form: Mapping[str, Any]) -> None:
        self.name: str = form["name"]
        self.subsystem: str | None = form["subsystem"]
        self.description: str | None = form["description"]
        self.parameters = _parameters(connection, form["parameters"])
        self._connection, self._schema = connection, _struct_of(self.parameters)
        self._reals: Reals = frozenset((self.name, it.name) for it in self.parameters if it.type == "real")
        # A notebook takes its help and its completion of arguments from these two.
        self.__doc__ = self.description
        self.__signature__ = _signature(self.parameters)

    def __call__(self, /, **arguments: Any) -> Activity:
        check_arguments(arguments, self._schema, "arguments")
        self._connection.call("arguments", {"type": self.name, "arguments": arguments})
        return Activity(self.name, arguments, _reals=self._reals)

    def __repr__(self) -> str:
        return f"{self.name}{self.__signature__}"


def _struct_of(parameters: Iterable[Parameter]) -> Schema:
    return {"type": "struct", "items": {it.name: it.schema for it in parameters}}


def _signature(parameters: Iterable[Parameter]) -> inspect.Signature:
    return inspect.Signature(
        [
            inspect.Parameter(
                it.name, inspect.Parameter.KEYWORD_ONLY, default=inspect.Parameter.empty if it.required else it.default
            )
            for it in parameters
            if it.name.isidentifier() and not keyword.iskeyword(it.name)
        ]
    )


Item = TypeVar("Item", ActivityType, Constraint, Parameter, Resource)


class Catalog(Generic[Item]):
    """Named items. Each is there as `catalog["name"]` and as `catalog.name`, and iterating gives them all."""

    def __init__(self, connection: Connection, kind: str, items: Iterable[Item]) -> None:
        self._connection, self._kind = connection, kind
        self._items: dict[str, Item] = {item.name: item for item in items}

    def __getitem__(self, name: str) -> Item:
        if name in self._items:
            return self._items[name]
        params = {"kind": self._kind, "name": str(name), "known": list(self._items)}
        raise UnknownNameError(self._connection.call("suggest", params)["message"])

    def __getattr__(self, name: str) -> Item:
        if name.startswith("_"):
            raise AttributeError(name)
        return self[name]

    def __iter__(self) -> Iterator[Item]:
        return iter(self._items.values())

    def __len__(self) -> int:
        return len(self._items)

    def __contains__(self, name: object) -> bool:
        return name in self._items

    def __dir__(self) -> list[str]:
        return ["to_frame", *filter(str.isidentifier, self._items)]

    def _ipython_key_completions_(self) -> list[str]:
        return list(self._items)

    def to_frame(self) -> pd.DataFrame:
        """A row for each item."""

        def row(item: Item) -> dict[str, Any]:
            if isinstance(item, ActivityType):
                names = ", ".join(parameter.name for parameter in item.parameters)
                return {"subsystem": item.subsystem, "parameters": names, "description": item.description}
            return {name: value for name, value in vars(item).items() if name not in ("name", "schema")}

        return pd.DataFrame([row(item) for item in self], index=pd.Index(list(self._items), name="name"))

    def __repr__(self) -> str:
        return self.to_frame().to_string(max_colwidth=60)

    def _repr_html_(self) -> str:
        return self.to_frame().to_html(na_rep="")


def _parameters(connection: Connection, forms: Iterable[Mapping[str, Any]]) -> Catalog[Parameter]:
    def parameter(form: Mapping[str, Any]) -> Parameter:
        schema = form["schema"]
        return Parameter(
            name=form["name"],
            type=schema["type"],
            unit=note(schema, "unit"),
            required=form["required"],
            default=typed(form.get("default"), schema),
            range=form["range"],
            description=note(schema, "description"),
            schema=schema,
        )

    return Catalog(connection, "parameter", map(parameter, forms))


def resources_of(connection: Connection, description: Mapping[str, Any]) -> Catalog[Resource]:
    def resource(form: Mapping[str, Any]) -> Resource:
        schema, is_continuous = form["schema"], form["continuous"]
        kind = "real" if is_continuous else schema["type"]
        return Resource(form["name"], kind, note(schema, "unit"), is_continuous, note(schema, "description"), schema)

    return Catalog(connection, "resource", map(resource, description["resources"]))


class Model:
    """What is known of a model without building it."""

    def __init__(self, connection: Connection) -> None:
        form = connection.call("describe", {})
        self.connection = connection
        self.configuration = _parameters(connection, form["configuration"])
        types = (ActivityType(connection, it) for it in form["activity_types"])
        self.activities = Catalog(connection, "activity type", types)
        self.constraints = Catalog(connection, "constraint", (Constraint(**it) for it in form["constraints"]))
        self.reals: Reals = frozenset(real for it in self.activities for real in it._reals)
        self._durations: dict[str, timedelta] = {}

    def schema(self, kind: str | None) -> Schema:
        """The arguments of an activity type, or else of the configuration, as one struct."""
        if kind is None:
            return _struct_of(self.configuration)
        return self.activities[kind]._schema if kind in self.activities else ANY_VALUE

    def typed(self, kind: str | None, arguments: dict[str, Any]) -> dict[str, Any]:
        """Those arguments in Python's types."""
        known = self.schema(kind)["items"]
        return {name: typed(it, known[name], self._duration) if name in known else it for name, it in arguments.items()}

    def check(self, kind: str | None, arguments: Mapping[str, Any], place: str) -> None:
        """Refuses those of them that the program would misread."""
        check_arguments(arguments, self.schema(kind), place)

    def _duration(self, text: str) -> timedelta | str:
        """Text that is no duration stays as it is, for the mission to refuse in its place."""
        if text not in self._durations:
            try:
                self._durations[text] = self.connection.call("duration", {"duration": text})["duration"] * MICROSECOND
            except RequestError:
                return text
        return self._durations[text]
