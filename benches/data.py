"""The inputs of the benchmarks: `data.py air_quality PATH COPIES` or `data.py fleet PATH SENSORS ROWS`."""

import math
import os
import random
import sys
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

HEADER = "No,year,month,day,hour,PM2.5,PM10,SO2,NO2,CO,O3,TEMP,PRES,DEWP,RAIN,wd,WSPM,station"
STATIONS = 12
HOURS = 35_064


def real_folder() -> Path | None:
    data = os.environ.get("POL_DATA")
    return Path(data) / "beijing" if data else None


def synthetic_station(name: str, rng: random.Random) -> Iterator[str]:
    """Four years of hourly rows with the columns, quoting and gaps of the Beijing air-quality data."""
    for index in range(HOURS):
        at = datetime(2013, 3, 1) + timedelta(hours=index)
        season = -math.cos(math.tau * (at.timetuple().tm_yday - 15) / 365)
        temp = 13 + 15 * season + 4 * math.sin(math.tau * (at.hour - 9) / 24) + rng.gauss(0, 2)
        gases = [round(rng.expovariate(1 / mean)) + 2 for mean in (80, 105, 15, 50, 1200, 57)]
        weather = [temp, 1011 - 10 * season + rng.gauss(0, 5), temp - rng.uniform(2, 20), 0]
        cells = [str(gas) if rng.random() > 0.03 else "NA" for gas in gases]
        cells += [f"{round(value, 1) + 0.0:g}" for value in weather]
        wind = f'"{rng.choice(["N", "NNE", "SW", "WNW"])}",{round(rng.expovariate(0.6), 1):g}'
        yield f'{index + 1},{at.year},{at.month},{at.day},{at.hour},{",".join(cells)},{wind},"{name}"\r\n'


def air_quality(path: Path, copies: int) -> None:
    """420,768 rows that many times over: the real ones if `POL_DATA` is set, else synthetic ones."""
    folder = real_folder()
    if folder:
        rows = b"".join(file.read_bytes().split(b"\n", 1)[1] for file in sorted(folder.glob("*.csv")))
    else:
        rng = random.Random(0)
        rows = "".join(line for n in range(STATIONS) for line in synthetic_station(f"Site{n:04}", rng)).encode()
    with path.open("wb") as out:
        out.write(HEADER.encode() + b"\r\n")
        for _ in range(copies):
            out.write(rows)


def fleet(path: Path, sensors: int, rows: int) -> None:
    """Synthetic readings from sensors that report in turn."""
    rng = random.Random(0)
    with path.open("w") as out:
        out.write("t,sensor,v\n")
        out.writelines(f"{1_700_000_000 + n // sensors},{n % sensors},{rng.gauss(20, 5):.1f}\n" for n in range(rows))


if __name__ == "__main__":
    kind, path, *sizes = sys.argv[1:]
    if kind == "fleet":
        fleet(Path(path), *map(int, sizes))
    else:
        air_quality(Path(path), *map(int, sizes))
