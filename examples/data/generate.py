"""Writes the synthetic samples beside this file: python3 examples/data/generate.py

Each sample has its own seed, so a change to one leaves the others as they are.
"""

import csv
import math
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random

Row = dict[str, object]


def ticks(start: str, step: timedelta, count: int) -> list[datetime]:
    first = datetime.fromisoformat(start).replace(tzinfo=UTC)
    return [first + index * step for index in range(count)]


def stamp(time: datetime) -> str:
    return f"{time:%Y-%m-%dT%H:%M:%S}"


def daily(time: datetime, peak: float) -> float:
    """A cosine that is 1 at the hour `peak` and -1 twelve hours later."""
    return math.cos(math.pi / 12 * (time.hour + time.minute / 60 - peak))


def weather(random: Random) -> Iterator[Row]:
    """Three stations under one sky, hourly for four days."""
    stations = [
        ("harbour", 14, 3, 1016),
        ("airport", 15, 6, 1004),
        ("ridge", 8, 4, 921),
    ]
    front = 0.0
    for time in ticks("2024-05-06", timedelta(hours=1), 96):
        front = 0.97 * front + random.gauss(0, 0.3)
        for station, mean, swing, pressure in stations:
            warmth = swing * daily(time, peak=15) + random.gauss(0, 0.3)
            yield {
                "time": stamp(time),
                "station": station,
                "temp": f"{mean + warmth + front:.1f}",
                "humidity": min(100, round(68 - 4 * warmth + random.gauss(0, 2))),
                "pressure": f"{pressure - 2 * front + random.gauss(0, 0.1):.1f}",
            }


def wearable(random: Random) -> Iterator[Row]:
    """One wrist, every 15 minutes for three days, with a run each evening."""
    for time in ticks("2016-02-26", timedelta(minutes=15), 288):
        if time.hour == 18:
            steps = random.randint(1900, 2500)
        elif 7 <= time.hour < 23:
            steps = min(1500, round(random.expovariate(1 / 180)))
        else:
            steps = 0
        resting = 64 + 6 * daily(time, peak=15)
        yield {
            "time": stamp(time),
            "bpm": round(resting + steps / 30 + random.gauss(0, 3)),
            "steps": steps,
            "distance": f"{steps * 0.00076:.3f}",
            "calories": f"{17.5 + steps * 0.052 + random.random():.4f}",
        }


def fleet(random: Random) -> Iterator[Row]:
    """The thermometers of twenty refrigerated trucks, daily for fifteen days."""
    set_points = [random.uniform(3, 5) for _ in range(20)]
    for day, time in enumerate(ticks("2024-09-01T06:00", timedelta(days=1), 15)):
        for number, set_point in enumerate(set_points, start=1):
            yield {
                "time": stamp(time),
                "truck": f"T{number:02}",
                "temp": f"{random.gauss(set_point, 0.2):.1f}",
                "battery": 100 - number - day,
            }


def field(random: Random) -> Iterator[Row]:
    """Four thermometers, every 15 minutes of one day. S3 is the mean of S1 and S2."""
    for time in ticks("2024-07-15T06:00", timedelta(minutes=15), 56):
        air = 19 + 7 * daily(time, peak=14)
        s1, s2, s4 = (
            round(random.gauss(air + bias, 0.15), 1) for bias in (0, 0.6, -1.5)
        )
        for sensor, temp in [("S1", s1), ("S2", s2), ("S3", (s1 + s2) / 2), ("S4", s4)]:
            yield {"time": stamp(time), "sensor": sensor, "temp": f"{temp:.2f}"}


def pump(random: Random) -> Iterator[Row]:
    """One pump, every two seconds for ten minutes."""
    for index, time in enumerate(ticks("2024-11-04T09:00", timedelta(seconds=2), 300)):
        load = math.sin(index / 15)
        yield {
            "time": stamp(time),
            "flow": f"{random.gauss(42 + 3 * load, 0.3):.1f}",
            "pressure": f"{random.gauss(5.2 - 0.4 * load, 0.03):.2f}",
            "vibration": f"{random.gauss(1.8 + 0.2 * load, 0.05):.2f}",
        }


def customers(random: Random) -> Iterator[Row]:
    """A table of invented people, with no time column."""
    given = [
        "Amara",
        "Björn",
        "Chloé",
        "Diego",
        "Emma",
        "Farid",
        "Hana",
        "José",
        "Mei",
        "Noah",
    ]
    family = [
        "Bauer",
        "Costa",
        "Dubois",
        "García",
        "Kim",
        "Müller",
        "Novak",
        "Okafor",
        "Rossi",
    ]
    cities = [
        "Berlin",
        "Kraków",
        "Lisbon",
        "Lyon",
        "Málaga",
        "Milan",
        "Vienna",
        "Zürich",
    ]
    for number in range(1001, 1121):
        yield {
            "customer": number,
            "first_name": random.choice(given),
            "last_name": random.choice(family),
            "city": random.choice(cities),
            "plan": random.choices(["basic", "plus", "family"], [5, 3, 2])[0],
            "age": round(random.triangular(18, 85, 35)),
            "spend": f"{random.lognormvariate(5.5, 0.7):.2f}",
        }


def write(sample: Callable[[Random], Iterator[Row]]) -> None:
    name = sample.__name__
    rows = list(sample(Random(name)))
    with (
        Path(__file__)
        .with_name(f"{name}.csv")
        .open("w", encoding="utf-8", newline="") as file
    ):
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    for each in (weather, wearable, fleet, field, pump, customers):
        write(each)
