"""Real streams, and `pol` run on them, for the checks in this folder."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

ROWS = 2300
SIZE, SLIDE = 1008, 504
WINDOW = f"window {SIZE} rows slide {SLIDE} rows"
AIR = ["PM2.5", "PM10", "SO2", "NO2", "CO", "O3", "TEMP", "PRES", "DEWP", "RAIN", "WSPM"]


@dataclass(frozen=True)
class Stream:
    """Its frame has the column `key`, and perhaps `time`, beside the numbers, and is indexed by position, from 1."""

    name: str
    frame: pd.DataFrame
    outliers: frozenset[int] = frozenset()

    @property
    def columns(self) -> list[str]:
        return [column for column in self.frame if column not in ("key", "time")]

    @property
    def listed(self) -> str:
        return ", ".join(f"`{column}`" for column in self.columns)

    def keys(self) -> list[pd.DataFrame]:
        return [rows[self.columns] for _, rows in self.frame.groupby("key")]

    def pol(self, verb: str, body: str, *outputs: str) -> list[pd.DataFrame]:
        """What the command writes for each of these flags. No decimals are declared, so nothing is rounded."""
        types = {"key": "text", "time": "time"}
        schema = ", ".join(f"`{column}`: {types.get(column, 'float')}" for column in self.frame)
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            self.frame.to_csv(folder / "in.csv", index=False)
            (folder / "it.pol").write_text(f"schema {{ {schema} }}\nkey `key`\n{body}\n")
            files = {flag: folder / f"{flag}.csv" for flag in ("output", *outputs)}
            flags = [f"--{flag}={file}" for flag, file in files.items()]
            subprocess.run([sys.argv[1], verb, "-q", folder / "it.pol", folder / "in.csv", *flags], check=True)
            return [read(files[flag]) for flag in outputs]

    def polluted(self, injector: str) -> "Stream":
        output, log = self.pol("run", f'import "std/benchmark"\n{injector} on {self.listed}', "output", "log")
        outliers = frozenset(log["row"][log["error"] == "out_of_range"])
        return replace(self, name=f"{self.name}, polluted", frame=output, outliers=outliers)


def read(path: Path) -> pd.DataFrame:
    return numbered(pd.read_csv(path, float_precision="round_trip"))


def numbered(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.set_axis(range(1, len(frame) + 1))


def real_streams() -> list[Stream]:
    data = Path(os.environ["POL_DATA"])
    stations = [next(data.glob(f"beijing/*{name}*.csv")) for name in ("Nongzhanguan", "Wanshouxigong")]
    air = numbered(pd.concat(read(station)[:ROWS] for station in stations).sort_index(kind="stable"))
    air = air.assign(key=air["station"], time=pd.to_datetime(air[["year", "month", "day", "hour"]]))
    return [
        Stream("air quality", air[["key", "time", *AIR]]),
        Stream("NEWeather", read(data / "neweather.csv")[:ROWS].drop(columns="rain").assign(key="all")),
        Stream("electrical", read(data / "electrical.csv")[:ROWS].drop(columns=["stab", "stabf"]).assign(key="all")),
    ]


def windows(rows: pd.DataFrame) -> Iterator[tuple[pd.DataFrame, pd.Index]]:
    """Each window of one key's rows, with those that no earlier window has had."""
    ends = [*range(SIZE, len(rows), SLIDE), len(rows)]
    for done, end in zip([0, *ends], ends, strict=False):
        yield rows.iloc[max(end - SIZE, 0) : end], rows.index[done:end]


def report(stream: Stream, what: str, holds: bool, finding: str) -> bool:
    print(f"{'ok' if holds else 'DIFFERS':8}{stream.name:23} {what:20} {finding}", flush=True)
    return holds


def conclude(verdicts: Iterable[bool]) -> None:
    if failures := sum(not holds for holds in verdicts):
        sys.exit(f"{failures} checks differ from their peers")
