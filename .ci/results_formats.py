"""Checks that each format says what the Aerie results of the same run say.

PlanDev's files must also meet its schema and its importer's rules, and pandas and polars must give
each column of the tables its type. The plans are a sample of the conformance cases.
"""

# mypy: ignore-missing-imports, disable-error-code="import-untyped"

import json
import os
import subprocess
import sys
import tempfile
from datetime import datetime
from pathlib import Path
from typing import Any

import jsonschema
import pandas as pd
import polars as pl

SHARED = Path(os.environ["SHARED"])
SCHEMA = jsonschema.Draft7Validator(json.loads((SHARED / "reference/plan-transfer.v3.schema.json").read_text()))
DATE = pl.Datetime("us", "UTC")
PROFILE_TYPES = [pl.String, DATE, pl.Int64, pl.Int64, pl.Float64, pl.Float64, pl.String, pl.String]
SPAN_TYPES = [*[pl.Int64] * 3, pl.String, DATE, DATE, pl.Int64, pl.Int64, pl.String, pl.String]
SPAN_TYPES += [pl.Int64, pl.String, pl.String, pl.Int64]

Json = dict[str, Any]


def run(*arguments: str | Path) -> str:
    return subprocess.run([sys.argv[1], *arguments], capture_output=True, text=True, check=True).stdout


def micros(clock: str) -> int:
    hours, minutes, seconds = clock.replace(".", "").split(":")
    return (int(hours) * 60 + int(minutes)) * 60_000_000 + int(seconds)


def profiles_of(aerie: Json) -> Json:
    return {
        profile["name"]: {
            "type": kind,
            "schema": profile["schema"],
            "segments": [
                {"duration": micros(segment["extent"]), "dynamics": segment["dynamics"]}
                for segment in profile["segments"]
            ],
        }
        for kind in ["real", "discrete"]
        for profile in aerie["profiles"][f"{kind}Profiles"]
    }


def spans_of(aerie: Json) -> list[Json]:
    return [span for group in aerie["spans"].values() for span in group]


def check_plandev(file: Json, aerie: Json) -> None:
    SCHEMA.validate(file)
    model, results = file["model"], file["results"]
    assert results["profiles"] == profiles_of(aerie)
    declared = {each["name"]: each["schema"] for each in model["resource_types"]}
    assert declared == {name: each["schema"] for name, each in results["profiles"].items()}
    for profile in results["profiles"].values():
        assert sum(each["duration"] for each in profile["segments"]) == results["duration"]

    types = {each["name"] for each in model["activity_types"]}
    assert {each["type"] for each in file["activities"] + results["spans"]} <= types
    directives = {each["id"] for each in file["activities"]}
    ids = {span["span_id"] for span in results["spans"]}
    assert len(ids) == len(results["spans"])
    for ours, theirs in zip(results["spans"], spans_of(aerie), strict=True):
        if "directive_id" in ours:
            assert "parent_id" not in ours
            directives.remove(ours["directive_id"])
        assert ours.get("parent_id", ours["span_id"]) in ids
        assert ours.get("parent_id") == theirs["parentId"]
        assert ours.get("directive_id") == theirs["directiveId"]
        assert ours["start_offset"] == micros(theirs["startOffset"])
        assert ours.get("duration") == (micros(theirs["duration"]) if "duration" in theirs else None)
        assert ours["arguments"] == theirs["arguments"]
        assert ours.get("computed_attributes") == theirs.get("attributes")


def load(parquet: Path, types: list[Any]) -> pl.DataFrame:
    """Reads a table from both formats with both libraries, as docs/formats.md says to."""
    table, csv = pl.read_parquet(parquet), parquet.with_suffix(".csv")
    assert table.dtypes == types, table.schema
    assert pl.from_pandas(pd.read_parquet(parquet, dtype_backend="pyarrow")).equals(table)

    # CSV cannot give a type to a column that is empty.
    filled = table.select(name for name in table.columns if table[name].count())
    dates = [name for name in table.columns if name.endswith("_time")]
    by_pandas = pd.read_csv(csv, parse_dates=dates, keep_default_na=False, na_values=[""])
    by_polars = pl.read_csv(csv, try_parse_dates=True, infer_schema_length=None)
    for column in filled:
        found = by_pandas[column.name]
        if column.dtype != pl.String:
            assert by_polars[column.name].dtype == column.dtype, column.name
            assert by_polars[column.name].equals(column), column.name
            assert found.dtype.kind in ("M" if column.dtype == DATE else "if"), column.name
            pd.testing.assert_series_equal(found, column.to_pandas(), check_dtype=False, rtol=1e-12)
        elif by_polars[column.name].dtype == pl.String:
            assert by_polars[column.name].equals(column), column.name
            assert found.count() == (column != "").sum(), column.name
    return table


def check_tables(folder: Path, aerie: Json) -> None:
    table = load(folder / "run.parquet", PROFILE_TYPES)
    for name, profile in profiles_of(aerie).items():
        rows, start = table.filter(pl.col("resource") == name).to_dicts(), 0
        for row, segment in zip(rows, profile["segments"], strict=True):
            assert (row["start_us"], row["duration_us"]) == (start, segment["duration"])
            start += segment["duration"]
            unit = profile["schema"].get("metadata", {}).get("unit", {}).get("value")
            assert row["unit"] == ("µs" if profile["schema"]["type"] == "duration" else unit)
            if profile["type"] == "real":
                assert {"initial": row["value"], "rate": row["rate"]} == segment["dynamics"]
            else:
                assert segment["dynamics"] in (row["value"], row["text"])

    rows = load(folder / "run.spans.parquet", SPAN_TYPES).to_dicts()
    for row, span in zip(rows, spans_of(aerie), strict=True):
        assert (row["id"], row["parent_id"], row["type"]) == (
            span["id"],
            span["parentId"],
            span["type"],
        )
        assert row["start_time"] == datetime.fromisoformat(span["startTime"])
        assert json.loads(row["arguments"]) == span["arguments"]
        assert json.loads(row["attributes"] or "null") == span.get("attributes")


def main() -> None:
    checked = 0
    for plan in sorted((SHARED / "conformance/cases").glob("*.plan.json"))[::4]:
        if "failure" in json.loads(Path(str(plan).replace(".plan.", ".expected.")).read_text()):
            continue
        try:
            aerie = json.loads(run("simulate", plan))
            check_plandev(json.loads(run("simulate", plan, "--format", "plandev")), aerie)
            dataset = {
                "datasetStart": aerie["simulationStartTime"],
                "profileSet": profiles_of(aerie),
            }
            assert json.loads(run("simulate", plan, "--format", "dataset")) == dataset
            with tempfile.TemporaryDirectory() as folder:
                for extension in ["csv", "parquet"]:
                    run("simulate", plan, "--output", f"{folder}/run.{extension}")
                check_tables(Path(folder), aerie)
        except Exception as error:
            error.add_note(f"in {plan}")
            raise
        checked += 1
    assert checked > 50

    # Version 2 is version 3 without a model.
    for plan in (SHARED / "real-plans").glob("*.json"):
        converted = json.loads(run("convert", plan, "--start", "2024-001", "--until", "1d"))
        SCHEMA.validate({**converted, "version": "3"})
    print(f"{checked} runs agree in every format")


if __name__ == "__main__":
    main()
