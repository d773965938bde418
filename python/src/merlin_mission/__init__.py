"""Drives a compiled Merlin mission. Start from `Mission`."""

from ._answers import Check, Diff, Explanation
from ._catalog import ActivityType, Catalog, Constraint, Parameter, Resource
from ._directives import Activity, Anchor, Directive, Tag
from ._errors import (
    FaultError,
    MerlinError,
    ModelError,
    PlanError,
    Problem,
    ProgramError,
    RequestError,
    StateError,
    UnknownNameError,
    VersionError,
)
from ._mission import Mission
from ._options import Options
from ._plan import Plan, Waiver
from ._resimulation import Resimulation
from ._results import Results
from ._schedule import Schedule
from ._sweep import Sweep
from ._tables import Tables

__all__ = [
    "Activity",
    "ActivityType",
    "Anchor",
    "Catalog",
    "Check",
    "Constraint",
    "Diff",
    "Directive",
    "Explanation",
    "FaultError",
    "MerlinError",
    "Mission",
    "ModelError",
    "Options",
    "Parameter",
    "Plan",
    "PlanError",
    "Problem",
    "ProgramError",
    "RequestError",
    "Resimulation",
    "Resource",
    "Results",
    "Schedule",
    "StateError",
    "Sweep",
    "Tables",
    "Tag",
    "UnknownNameError",
    "VersionError",
    "Waiver",
]
