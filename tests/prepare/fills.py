"""Compares the fills of `pol clean` with those of pandas on real data: `fills.py POL`."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from real_data import WINDOW, Stream, conclude, numbered, real_streams, report, windows


def roughened(stream: Stream) -> Stream:
    """With uneven times, and a gap at each key's start and end."""
    frame = numbered(stream.frame.sample(frac=0.8, random_state=0).sort_index())
    keys = frame.groupby("key")
    frame.loc[(keys.cumcount() < 2) | (keys.cumcount(ascending=False) < 2), stream.columns[0]] = np.nan
    return replace(stream, frame=frame)


def mean(rows: pd.DataFrame) -> pd.DataFrame:
    return pd.concat(window.fillna(window.mean()).loc[new] for window, new in windows(rows))


def same_fill(stream: Stream, fill: str, peer: Callable[[pd.DataFrame], pd.DataFrame]) -> bool:
    [output] = stream.pol("clean", f"prepare it {{\n{WINDOW}\nfill {fill} on {stream.listed}\n}}", "output")
    ours, theirs = output[stream.columns], pd.concat(map(peer, stream.keys())).sort_index()
    gaps, left = (frame[stream.columns].isna().to_numpy().sum() for frame in (stream.frame, ours))
    holds = left < gaps and np.allclose(ours, theirs, rtol=1e-9, atol=1e-9, equal_nan=True)
    return report(stream, fill, holds, f"{gaps - left} cells filled, {left} left")


def by_position(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.interpolate("linear", limit_area="inside")


def checks(stream: Stream) -> Iterator[bool]:
    def by_time(rows: pd.DataFrame) -> pd.DataFrame:
        times = pd.to_datetime(stream.frame["time"][rows.index])
        return rows.set_axis(times).interpolate("time", limit_area="inside").set_axis(rows.index)

    yield same_fill(stream, "locf", pd.DataFrame.ffill)
    yield same_fill(stream, "backfill", pd.DataFrame.bfill)
    yield same_fill(stream, "mean", mean)
    yield same_fill(stream, "interpolate", by_time if "time" in stream.frame else by_position)


if __name__ == "__main__":
    conclude(holds for real in real_streams() for holds in checks(roughened(real.polluted("inject_missing(30%)"))))
