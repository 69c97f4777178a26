"""Three cleaning steps in Polars and pandas, from file to file: `clean_peers.py PEER STEP INPUT OUTPUT`.

Like `pol`, they parse only the measurements, and work station by station. `audit` in place of a peer prints how many
cells the output has lost or gained.
"""

import sys

MEASURED = ["PM2.5", "PM10", "SO2", "NO2", "CO", "O3", "TEMP", "PRES", "DEWP", "WSPM"]
WINDOW = 1008


def polars(step: str, source: str, target: str, engine: str) -> None:
    import polars as pl

    def cleaned(x: pl.Expr) -> pl.Expr:
        if step == "interpolate":
            return x.interpolate().over("station")
        if step == "zscore":
            count = x.cum_count()
            mean = x.cum_sum() / count
            spread = (((x * x).cum_sum() - count * mean * mean) / (count - 1)).sqrt()
            return pl.when(~((x - mean).abs() > 3 * spread).fill_null(False).over("station")).then(x)
        low, high = (x.quantile(share, "linear").over("window") for share in (0.25, 0.75))
        return pl.when(x.is_between(low - 1.5 * (high - low), high + 1.5 * (high - low))).then(x)

    types = dict.fromkeys(MEASURED, pl.Float64())
    rows = pl.scan_csv(source, infer_schema=False, schema_overrides=types, null_values="NA")
    columns = rows.collect_schema().names()
    if step == "iqr":
        place = pl.int_range(pl.len()).over("station") // WINDOW
        rows = rows.with_columns(window=pl.col("station").rank("dense").cast(pl.Int64) * 2**32 + place)
    rows = rows.with_columns(cleaned(pl.col(name)).alias(name) for name in MEASURED).select(columns)
    rows.sink_csv(target, null_value="NA", engine="streaming" if engine == "streaming" else "in-memory")


def pandas(step: str, source: str, target: str) -> None:
    import pandas as pd

    frame = pd.read_csv(source, engine="pyarrow")
    values, stations = frame[MEASURED], frame.groupby("station", sort=False)
    if step == "interpolate":
        frame[MEASURED] = stations[MEASURED].transform(lambda x: x.interpolate(limit_area="inside"))
    elif step == "zscore":
        so_far = stations[MEASURED].expanding()
        mean, spread = (figure.droplevel(0).sort_index() for figure in (so_far.mean(), so_far.std()))
        frame[MEASURED] = values.mask((values - mean).abs() > 3 * spread)
    else:
        windows = values.groupby(stations.ngroup() * 2**32 + stations.cumcount() // WINDOW, sort=False)
        low, high = (windows.transform("quantile", share) for share in (0.25, 0.75))
        frame[MEASURED] = values.mask((values < low - 1.5 * (high - low)) | (values > high + 1.5 * (high - low)))
    frame.to_csv(target, index=False, na_rep="NA")


def audit(source: str, target: str) -> None:
    import polars as pl

    nulls = [
        pl.scan_csv(path, infer_schema=False, null_values="NA").select(MEASURED).null_count().collect().row(0)
        for path in (source, target)
    ]
    print(abs(sum(nulls[0]) - sum(nulls[1])))


def main(peer: str, step: str, source: str, target: str) -> None:
    if peer == "audit":
        audit(source, target)
    elif peer == "pandas":
        pandas(step, source, target)
    else:
        polars(step, source, target, peer.removeprefix("polars-"))


if __name__ == "__main__":
    main(*sys.argv[1:])
