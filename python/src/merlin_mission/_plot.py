"""A profile as a matplotlib plot."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot(name: str, profile: pd.DataFrame, axes: "Axes | None", style: dict[str, Any]) -> "Axes":
    try:
        from matplotlib import dates, pyplot
    except ImportError as error:
        raise ImportError("plots need matplotlib: pip install 'merlin-mission[plot]'") from error

    values, unit = profile["value"], profile.attrs["units"].get("value")
    if values.dtype.kind == "m":
        values, unit = values.dt.total_seconds(), "s"
    is_number = values.dtype.kind in "bif"
    first = values.astype("float64").to_numpy() if is_number else values.astype(object).map(str).to_numpy()
    last = first
    if "rate" in profile:
        last = first + (profile["rate"] * (profile["end"] - profile["start"]).dt.total_seconds()).to_numpy()

    # Each segment is drawn from its start to its end, so that a step stays upright.
    times = np.column_stack([profile[edge].dt.tz_localize(None) for edge in ("start", "end")]).ravel()
    if axes is None:
        _, axes = pyplot.subplots(figsize=(10, 3), layout="constrained")
    axes.plot(times, np.column_stack([first, last]).ravel(), **{"label": name, **style})
    axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(axes.xaxis.get_major_locator()))  # type: ignore[no-untyped-call]
    axes.set_xlabel("UTC")
    axes.set_ylabel(f"{name} ({unit})" if unit else name)
    return axes
