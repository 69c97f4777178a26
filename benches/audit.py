"""What a job did to the data: `audit.py INPUT OUTPUT` prints the rows, and per column the cells changed and by how much.

It is a program of its own so that the timed commands are not forked from a process that holds the tables.
"""

import sys
from pathlib import Path

import polars as pl

COLUMNS = ["NO2", "TEMP", "PRES", "DEWP", "WSPM"]


def read(path: Path) -> pl.DataFrame:
    types = dict.fromkeys(COLUMNS, pl.Float64())
    if path.suffix == ".csv":
        return pl.read_csv(path, columns=COLUMNS, schema_overrides=types, null_values="NA")
    rows = pl.scan_parquet(path) if path.suffix == ".parquet" else pl.scan_ndjson(path, schema=types)
    return rows.select(COLUMNS).collect()


def main(source: str, target: str) -> None:
    clean, polluted = read(Path(source)), read(Path(target))
    print(len(polluted))
    for name in COLUMNS:
        print(clean[name].ne_missing(polluted[name]).sum(), (clean[name] - polluted[name]).abs().sum())


if __name__ == "__main__":
    main(*sys.argv[1:])
