"""Prints, as JSON, what the Polars on the path reads from each file: `with_polars.py FILE...`."""

import json
import sys

import polars as pl


def columns(path: str) -> dict[str, list[str]] | str:
    """The type and cells of each column, or why there are none."""
    try:
        frame = pl.read_parquet(path)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        return str(error)
    return {column.name: [str(column.dtype), *map(str, column.to_physical())] for column in frame}


if __name__ == "__main__":
    print(json.dumps({path: columns(path) for path in sys.argv[1:]}))
