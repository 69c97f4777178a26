"""Synthetic readings for fleet.pol."""

from pathlib import Path

SCENARIO = Path(__file__).with_name("fleet.pol")
FIELDS = ["n", "time", "sensor", "temp", "load", "note"]
SENSORS = [f"sensor-{number:02}" for number in range(12)]


def readings(count):
    """Each sensor reports once a minute. Its ids are its own, so every id occurs under every key."""
    for at in range(count):
        minute, sensor = divmod(at, len(SENSORS))
        yield [minute, 1_700_000_000 + 60 * minute, SENSORS[sensor], at * 37 % 400 / 10, at % 97, f"report no. {at}"]
