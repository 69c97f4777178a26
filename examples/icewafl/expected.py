"""The mean counts that experiment 1 should find. They follow from the clean data alone, without running `pol`."""

import math
from dataclasses import dataclass

import pandas as pd
from wearable import INSTALLED, STEP


@dataclass(frozen=True)
class Counts:
    injected: float
    # Injected errors that the check cannot see.
    hidden: float = 0
    # Clean rows that already fail the check.
    already: float = 0

    @property
    def to_find(self) -> float:
        return self.injected - self.hidden + self.already


def gaps_by_hour(clean: pd.DataFrame) -> list[float]:
    rows = clean["time"].dt.hour.value_counts()
    return [rows[hour] * (0.25 * math.cos(math.pi / 12 * hour) + 0.25) for hour in range(24)]


def late_rows(clean: pd.DataFrame) -> Counts:
    """A check on order sees a late row only if the row written just before it has a later stamp."""
    chances = (0.2 * clean["time"].dt.hour.isin([13, 14])).to_dict()
    overtakers = pd.Timedelta(hours=1) // STEP
    seen = 0.0
    for row, undecided in chances.items():
        # Walk back through the output. Its slots alternate: a later row if that is on time, an earlier one if late.
        for back in range(overtakers):
            also_late = chances.get(row + overtakers - back, 1)
            seen += undecided * (1 - also_late)
            undecided *= also_late * (1 - chances.get(row - 1 - back, 0))
    return Counts(sum(chances.values()), hidden=sum(chances.values()) - seen)


def counts(clean: pd.DataFrame) -> dict[str, Counts]:
    updated = clean["time"] >= INSTALLED
    racing = updated & (clean["bpm"] > 100)
    moving = clean[["steps", "active_minutes", "distance"]].sum(axis="columns") > 0
    finer_than_hundredths = (clean["calories"] * 10_000).round() % 100 != 0
    return {
        "distance is null": Counts(sum(gaps_by_hour(clean))),
        "bpm is 0": Counts(
            0.8 * racing.sum(), hidden=0.8 * (racing & ~moving).sum(), already=(moving & (clean["bpm"] == 0)).sum()
        ),
        "bpm is null": Counts(0.2 * racing.sum()),
        "distance in cm": Counts((updated & (clean["distance"] > 0)).sum()),
        "calories rounded": Counts((updated & finer_than_hundredths).sum()),
        "row is late": late_rows(clean),
    }
