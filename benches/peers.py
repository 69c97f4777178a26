"""The jobs `three_rules` and `all_noise` in Polars and DuckDB: `peers.py PEER JOB INPUT OUTPUT [LOG]`.

Like `pol`, they parse only the columns that they use, and take their draws from a hash of the row's number.
"""

import math
import sys
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl

CHANGED = {
    "three_rules": ["NO2", "TEMP", "PRES"],
    "all_noise": ["TEMP", "PRES", "DEWP", "WSPM"],
    "mixed": ["PRES", "NO2", "station"],
}
PARSED = {"three_rules": ["year", "hour", "TEMP", "PRES"], "all_noise": CHANGED["all_noise"]}


def polars_rules(job: str, rows: "pl.LazyFrame") -> "pl.LazyFrame":
    """Adds `id`, and `new NAME` for each changed column."""
    import polars as pl

    def uniform(site: int) -> pl.Expr:
        return (pl.col("id").hash(site) // 2048 + 0.5) / 2**53

    if job == "three_rules":
        gap = uniform(0) < (pl.col("hour") * (math.pi / 12)).cos() / 4 + 0.25
        gauss = (uniform(1).log() * -2).sqrt() * (uniform(2) * math.tau).cos()
        new = [
            pl.when(~gap).then("NO2"),
            pl.when(uniform(3) < 0.1).then((pl.col("TEMP") + gauss * 2).round(2)).otherwise("TEMP"),
            pl.when(pl.col("year") >= 2015).then((pl.col("PRES") / 10).round(2)).otherwise("PRES"),
        ]
    elif job == "mixed":

        def within(site: int, odds: float, rows: int) -> pl.Expr:
            """Episodes may overlap here, so each row starts one a little less often."""
            start = uniform(site) < 1 - (1 - rows * odds / (1 + (rows - 1) * odds)) ** (1 / rows)
            return start.cast(pl.UInt8).rolling_max(rows, min_samples=1).over("station") == 1

        held = pl.when(~within(0, 0.005, 6)).then("PRES").forward_fill().over("station")
        new = [
            pl.when(pl.col("PRES").is_not_null()).then(held),
            pl.when(~within(1, 0.01, 12)).then("NO2"),
            pl.when(uniform(2) < 0.05).then(pl.col("station").str.to_uppercase()).otherwise("station"),
        ]
    else:
        # One draw gives both the size and the sign, as in `pol`.
        signed = [uniform(site) * 0.4 - 0.2 for site in range(4)]
        new = [(pl.col(n) * (1 + s + s.sign() * 0.1)).round(2) for n, s in zip(CHANGED[job], signed, strict=True)]
    return rows.with_row_index("id", 1).with_columns(**{f"new {n}": e for n, e in zip(CHANGED[job], new, strict=True)})


def polars_log(job: str, rows: "pl.LazyFrame") -> "pl.LazyFrame":
    import polars as pl

    records = [
        rows.filter(pl.col(name).ne_missing(pl.col(f"new {name}"))).select(
            "id", pl.lit(name).alias("column"), before=pl.col(name).cast(str), after=pl.col(f"new {name}").cast(str)
        )
        for name in CHANGED[job]
    ]
    return pl.concat(records)


def polars(job: str, source: Path, target: Path, log: Path | None, streaming: bool) -> None:
    import polars as pl

    if source.suffix == ".csv":
        types = {name: pl.Int32() if name.islower() else pl.Float64() for name in PARSED[job]}
        rows = pl.scan_csv(source, infer_schema=False, schema_overrides=types, null_values="NA")
    else:
        rows = pl.scan_parquet(source) if source.suffix == ".parquet" else pl.scan_ndjson(source)
    columns = rows.collect_schema().names()
    rows = polars_rules(job, rows)
    if not streaming:
        rows = rows.collect().lazy()

    polluted = rows.select(pl.col(f"new {name}" if name in CHANGED[job] else name).alias(name) for name in columns)
    if target.suffix == ".csv":
        sinks = [polluted.sink_csv(target, null_value="NA", lazy=True)]
    elif target.suffix == ".parquet":
        sinks = [polluted.sink_parquet(target, compression="snappy", lazy=True)]
    else:
        sinks = [polluted.sink_ndjson(target, lazy=True)]
    if log:
        sinks.append(polars_log(job, rows).sink_csv(log, lazy=True))
    pl.collect_all(sinks, engine="streaming" if streaming else "in-memory")


def duckdb(job: str, source: Path, target: Path, log: Path | None) -> None:
    import duckdb

    def uniform(site: int) -> str:
        return f"((hash(id * 4 + {site}) // 2048 + 0.5::DOUBLE) / {2**53})"

    if job == "three_rules":
        gauss = f"sqrt(-2 * ln({uniform(1)})) * cos(2 * pi() * {uniform(2)})"
        new = [
            f"CASE WHEN {uniform(0)} >= cos(hour * pi() / 12) / 4 + 0.25 THEN NO2 END",
            f"CASE WHEN {uniform(3)} < 0.1 THEN round(TEMP + 2 * {gauss}, 2) ELSE TEMP END",
            "CASE WHEN year >= 2015 THEN round(PRES / 10, 2) ELSE PRES END",
        ]
    else:
        signed = [f"({uniform(site)} * 0.4 - 0.2)" for site in range(4)]
        new = [f"round({n} * (1 + {s} + sign({s}) * 0.1), 2)" for n, s in zip(CHANGED[job], signed, strict=True)]
    types = {name: "INTEGER" if name.islower() else "DOUBLE" for name in PARSED[job]}
    rows = (
        f"SELECT row_number() OVER () AS id, * FROM read_csv($1, all_varchar = true, nullstr = 'NA', types = {types})"
    )
    replaced = ", ".join(f"{e} AS {n}" for n, e in zip(CHANGED[job], new, strict=True))

    db = duckdb.connect(config={"autoinstall_known_extensions": False})
    db.execute("SET enable_progress_bar = false")
    if not log:
        query = f"SELECT * EXCLUDE (id) REPLACE ({replaced}) FROM ({rows})"
        db.execute(f"COPY ({query}) TO '{target}' (NULLSTR 'NA')", [str(source)])
        return
    old = [f"old_{name}" for name in CHANGED[job]]
    kept = ", ".join(f"{n} AS {o}" for n, o in zip(CHANGED[job], old, strict=True))
    db.execute(f"CREATE TABLE polluted AS SELECT * REPLACE ({replaced}), {kept} FROM ({rows})", [str(source)])
    db.execute(f"COPY (SELECT * EXCLUDE (id, {', '.join(old)}) FROM polluted) TO '{target}' (NULLSTR 'NA')")
    records = " UNION ALL ".join(
        f"SELECT id, '{n}', {o}::TEXT, {n}::TEXT FROM polluted WHERE {n} IS DISTINCT FROM {o}"
        for n, o in zip(CHANGED[job], old, strict=True)
    )
    db.execute(f"COPY ({records}) TO '{log}'")


def main(peer: str, job: str, source: str, target: str, log: str | None = None) -> None:
    paths = (Path(source), Path(target), Path(log) if log else None)
    if peer == "duckdb":
        duckdb(job, *paths)
    else:
        polars(job, *paths, streaming=peer == "polars-streaming")


if __name__ == "__main__":
    main(*sys.argv[1:])
