"""The air-quality data as Polars writes it in another format: `convert.py INPUT.csv OUTPUT`."""

import sys

import polars as pl

FLOATS = ["PM2.5", "PM10", "SO2", "NO2", "CO", "O3", "TEMP", "PRES", "DEWP", "RAIN", "WSPM"]


def main(source: str, target: str) -> None:
    rows = pl.scan_csv(source, schema_overrides=dict.fromkeys(FLOATS, pl.Float64()), null_values="NA")
    if target.endswith(".parquet"):
        rows.sink_parquet(target, compression="snappy")
    else:
        rows.sink_ndjson(target)


if __name__ == "__main__":
    main(*sys.argv[1:])
