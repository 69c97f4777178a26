"""One detector in Python: `detector_peers.py DETECTOR FILE`.

It prints the seconds and CPU seconds of detecting, the rows flagged, and the seconds of reading. Nothing is written.
"""

import sys
import time
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from detecting import COLUMNS, WINDOW
from numpy.typing import NDArray
from river import anomaly, preprocessing
from sklearn.ensemble import IsolationForest
from sklearn.neighbors import LocalOutlierFactor

Table: TypeAlias = NDArray[Any]
# The resolution of each column, which is the least spread.
STEPS = np.array([1, 1, 1, 1, 100, 1, 0.1, 0.1, 0.1, 0.1, 0.1])


def by_window(flags: Callable[[Table], Table]) -> Callable[[Table], Table]:
    return lambda rows: np.concatenate([flags(window) for window in np.split(rows, len(rows) // WINDOW)])


def filled(rows: Table) -> Table:
    return np.where(np.isnan(rows), np.nansum(rows, axis=0) / (~np.isnan(rows)).sum(axis=0).clip(1), rows)


def in_any_column(flags: Table) -> Table:
    return np.asarray(flags.any(axis=1))


def zscore(rows: Table) -> Table:
    seen = pd.DataFrame(rows).expanding()
    return in_any_column(abs(rows - seen.mean().to_numpy()) > 3 * np.maximum(seen.std().to_numpy(), STEPS))


def iqr(rows: Table) -> Table:
    low, high = np.nanquantile(rows, [0.25, 0.75], axis=0)
    margin = 1.5 * np.maximum(high - low, STEPS)
    return in_any_column((rows < low - margin) | (rows > high + margin))


def hampel(rows: Table) -> Table:
    def median(around: Table) -> Table:
        """Sorting is several times as fast as `nanmedian`."""
        count = (~np.isnan(around)).sum(axis=2, keepdims=True)
        middles = np.take_along_axis(np.sort(around), np.concatenate([(count - 1) // 2, count // 2], axis=2), axis=2)
        return np.where(count >= 3, middles.mean(axis=2, keepdims=True), np.nan)

    padded = np.pad(rows, [(5, 5), (0, 0)], constant_values=np.nan)
    around = np.lib.stride_tricks.sliding_window_view(padded, 11, axis=0)
    distances = abs(around - median(around))
    return in_any_column(distances[:, :, 5] > 3 * np.maximum(1.4826 * median(distances)[:, :, 0], STEPS))


def lof(rows: Table, algorithm: str = "auto") -> Table:
    rows = filled(rows)
    rows = (rows - rows.mean(axis=0)) / np.where(np.ptp(rows, axis=0) > 0, rows.std(axis=0), 1)
    return np.asarray(LocalOutlierFactor(n_neighbors=5, algorithm=algorithm).fit_predict(rows) < 0)


def isolation_forest(rows: Table) -> Table:
    """Asking scikit-learn for the contamination would make it score each row twice."""
    rows = filled(rows)
    scores = -IsolationForest(random_state=0).fit(rows).score_samples(rows)
    return np.asarray(scores > np.quantile(scores, 0.9))


def half_space_trees(rows: Table) -> Table:
    model = preprocessing.MinMaxScaler() | anomaly.HalfSpaceTrees(n_trees=100, height=10, window_size=250, seed=0)
    frame, flags = pd.DataFrame(rows), []
    for row in frame.fillna(frame.expanding().mean()).bfill().to_dict("records"):
        flags.append(model.score_one(row) > 0.7)
        model.learn_one(row)
    return np.array(flags)


PEERS: dict[str, Callable[[Table], Table]] = {
    "zscore": zscore,
    "iqr": by_window(iqr),
    "hampel": hampel,
    "lof": by_window(lof),
    "lof_brute": by_window(lambda rows: lof(rows, "brute")),
    "isolation_forest": by_window(isolation_forest),
    "half_space_trees": half_space_trees,
}

if __name__ == "__main__":
    peer, path = sys.argv[1:]
    start = time.perf_counter()
    table = pd.read_csv(path, usecols=COLUMNS).to_numpy(float)
    read, cpu = time.perf_counter(), time.process_time()
    flagged = PEERS[peer](table).sum()
    print(time.perf_counter() - read, time.process_time() - cpu, flagged, read - start)
