"""DataFrames in and out. pandas and Polars are imported only when they are asked for."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from ._wire import Row, encode

if TYPE_CHECKING:
    import pandas
    import polars

Frame: TypeAlias = "pandas.DataFrame | polars.DataFrame"


def as_json(frame: Any) -> str:
    """A list of objects, in which a missing value is null. pandas' own `to_json` would round the floats."""
    if hasattr(frame, "iter_rows"):
        rows = frame.iter_rows()
    elif hasattr(frame, "itertuples"):
        if named_levels := [name for name in frame.index.names if name is not None]:
            frame = frame.reset_index(named_levels)
        rows = frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
    else:
        raise TypeError(f"a pandas or Polars DataFrame is expected, and this is a {type(frame).__name__}")
    columns = [str(name) for name in frame.columns]
    if repeated := {name for name in columns if columns.count(name) > 1}:
        raise ValueError(f"more than one column is named {min(repeated)!r}")
    return encode([{name: _cell(name, value) for name, value in zip(columns, row, strict=True)} for row in rows])


def _cell(column: str, value: Any) -> Any:
    if not isinstance(value, float) or math.isfinite(value):
        return value
    if math.isinf(value):
        raise ValueError(f"the column {column!r} holds {value}, which a cell cannot store")
    return None


def _share_a_type(values: list[Any]) -> bool:
    """Whether a column of one type can hold them all unchanged. Both libraries convert without a word."""
    present = [value for value in values if value is not None]
    kinds = set(map(type, present))
    if kinds == {list}:
        return _share_a_type([item for items in present for item in items])
    if kinds == {int, float}:
        return all(isinstance(value, float) or abs(value) <= 2**53 for value in present)
    return len(kinds) <= 1


def to_pandas(rows: list[Row], columns: Sequence[str]) -> "pandas.DataFrame":
    import pandas

    table = {}
    for name in columns:
        values = [row.get(name) for row in rows]
        if set(map(type, values)) == {int, type(None)}:
            # Left to itself, pandas turns integers with a gap into floats, which loses the digits of a long id.
            table[name] = pandas.Series(pandas.array(values))
        else:
            table[name] = pandas.Series(values, dtype=None if _share_a_type(values) else object)
    return pandas.DataFrame(table, index=range(len(rows)))


def to_polars(rows: list[Row], columns: Sequence[str]) -> "polars.DataFrame":
    import polars

    table = {}
    for name in columns:
        values = [row.get(name) for row in rows]
        if _share_a_type(values):
            table[name] = polars.DataFrame([{name: value} for value in values], [name], infer_schema_length=None)[name]
        else:
            table[name] = polars.Series(values, dtype=polars.Object)
    return polars.DataFrame(table)
