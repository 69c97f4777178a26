"""Compares the detectors of `pol clean` with pandas, scikit-learn and River on real data: `detectors.py POL`."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from real_data import WINDOW, Stream, conclude, real_streams, report, windows
from river import anomaly, preprocessing
from sklearn.ensemble import IsolationForest
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import LocalOutlierFactor
from sklearn.preprocessing import StandardScaler

TABLE = "window all"
PLACES = [10.0**power for power in range(-9, 1)]
ROUND = [factor * 10.0**power for power in range(-9, 7) for factor in (1, 2, 2.5, 5)]
STEPS = sorted([*ROUND, 1 / 8, 1 / 16], reverse=True)

# From one key's rows, a flag for each cell or a score for each row.
Peer = Callable[[pd.DataFrame], pd.DataFrame | pd.Series]


def by_window(peer: Peer) -> Peer:
    return lambda rows: pd.concat(peer(window).loc[new] for window, new in windows(rows))


def resolution(values: pd.Series, last: int | None = None) -> float:
    """As the manual defines it."""
    changes = values.dropna().loc[lambda known: known.diff() != 0].to_numpy()[-last if last else None :]
    apart = np.abs(np.diff(changes, prepend=np.inf))
    for step in STEPS:
        steps = np.abs(changes / step)
        fits = (np.abs(steps - steps.round()) <= np.minimum(1e-7 * steps, 1e-2)) & (apart > 0.99 * step)
        is_credible = step in PLACES or (len(changes) >= 8 and (step < 1 or len(set(changes)) >= 4))
        if is_credible and (~fits).sum() <= len(changes) // 10:
            return step
    return 0.0


def outside(rows: pd.DataFrame, centre: pd.DataFrame, spread: pd.DataFrame, ahead: int) -> pd.DataFrame:
    """Over three spreads out, and three steps of the resolution up to `ahead` rows later."""
    flags = (rows < centre - 3 * spread) | (rows > centre + 3 * spread)
    for row, column in zip(*np.nonzero(flags.to_numpy()), strict=True):
        step = resolution(rows.iloc[: row + ahead + 1, column], 32)
        value, middle = rows.iat[row, column], centre.iat[row, column]
        flags.iat[row, column] = value < middle - 3 * step or value > middle + 3 * step
    return flags


def tame(rows: pd.DataFrame) -> pd.DataFrame:
    """Without the columns in which `zscore` may set a value aside."""
    first, earlier = rows[:32], rows.expanding(32)
    is_wild = (rows - earlier.mean().shift()).abs() > 50 * earlier.std().shift()
    starts_wild = first.max() - first.min() > 50 * (first.quantile(0.75) - first.quantile(0.25))
    return rows.loc[:, ~(is_wild.any() | starts_wild)]


def zscore(rows: pd.DataFrame) -> pd.DataFrame:
    rows = tame(rows)
    return outside(rows, rows.expanding().mean(), rows.expanding().std(), 0)


def table_zscore(rows: pd.DataFrame) -> pd.DataFrame:
    rows = tame(rows)
    return (rows - rows.mean()).abs() > 3 * np.maximum(rows.std(), rows.apply(resolution))


def iqr(rows: pd.DataFrame) -> pd.DataFrame:
    low, high = rows.quantile(0.25), rows.quantile(0.75)
    margin = 1.5 * np.maximum(high - low, rows.apply(resolution))
    return (rows < low - margin) | (rows > high + margin)


def hampel(rows: pd.DataFrame) -> pd.DataFrame:
    median = rows.rolling(11, center=True, min_periods=3).median()
    distances = pd.concat((rows.shift(by) - median).abs() for by in range(-5, 6))
    return outside(rows, median, 1.4826 * distances.groupby(level=0).median(), 5)


def lof(rows: pd.DataFrame) -> pd.Series:
    model = LocalOutlierFactor(n_neighbors=5).fit(StandardScaler().fit_transform(rows.fillna(rows.mean())))
    return pd.Series(-model.negative_outlier_factor_, rows.index)


def isolation_forest(rows: pd.DataFrame) -> pd.Series:
    filled = rows.fillna(rows.mean())
    return pd.Series(-IsolationForest(random_state=0).fit(filled).score_samples(filled), rows.index)


def half_space_trees(rows: pd.DataFrame) -> pd.Series:
    model = preprocessing.MinMaxScaler() | anomaly.HalfSpaceTrees(n_trees=100, height=10, window_size=250, seed=0)

    def scores() -> Iterator[float]:
        for row in rows.fillna(rows.expanding().mean()).bfill().to_dict("records"):
            yield model.score_one(row)
            model.learn_one(row)

    return pd.Series(scores(), rows.index).iloc[250:]


def both(stream: Stream, detector: str, window: str, peer: Peer) -> tuple[pd.DataFrame, pd.Series, pd.Series]:
    """What we flag, our scores, and what the peer gives."""
    block = f"prepare it {{\n{window}\ndetect {detector} on {stream.listed}\n}}"
    found, scores = stream.pol("clean", block, "found", "scores")
    return (found, scores.set_index("row")["score"], pd.concat(map(peer, stream.keys())).sort_index())


def same_cells(stream: Stream, detector: str, window: str, peer: Peer) -> bool:
    found, _, flags = both(stream, detector, window, peer)
    judged = flags.stack().dropna()
    ours = set(zip(found["row"], found["column"], strict=True)) & set(judged.index)
    theirs = {cell for cell, is_flagged in judged.items() if is_flagged}
    holds = ours == theirs and bool(ours or not stream.outliers)
    return report(stream, titled(detector, window), holds, f"{len(ours)} cells, {len(ours ^ theirs)} differ")


def same_factors(stream: Stream, window: str, peer: Peer) -> bool:
    found, ours, theirs = both(stream, "lof", window, peer)
    error = (ours - theirs).abs().max(skipna=False)
    holds = error < 1e-6 and set(found["row"]) == set(theirs.index[theirs > 1.5])
    return report(stream, titled("lof", window), holds, f"{len(ours)} scores, off by {error:.0e} at most")


def alike_scores(stream: Stream, detector: str, peer: Peer) -> bool:
    """The trees are drawn otherwise, so the scores can only be as telling, as high, and in much the same order."""
    _, ours, theirs = both(stream, detector, WINDOW, peer)
    our_area, their_area = (roc_auc_score(scores.index.isin(stream.outliers), scores) for scores in (ours, theirs))
    shift, likeness = ours.mean() - theirs.mean(), ours.corr(theirs)
    is_alike = abs(our_area - their_area) < 0.05 and abs(shift) < 0.05 and likeness > 0.8
    finding = f"ROC AUC {our_area:.3f} to {their_area:.3f}, mean score {shift:+.3f}, correlation {likeness:.2f}"
    return report(stream, detector, is_alike and ours.index.equals(theirs.index), finding)


def titled(detector: str, window: str) -> str:
    return f"{detector}, as a table" if window == TABLE else detector


def checks() -> Iterator[bool]:
    for real in real_streams():
        polluted = real.polluted("inject_mixed(10%)")
        for stream in (real, polluted):
            yield same_cells(stream, "zscore", WINDOW, zscore)
            yield same_cells(stream, "zscore", TABLE, table_zscore)
            yield same_cells(stream, "iqr", WINDOW, by_window(iqr))
            yield same_cells(stream, "hampel", WINDOW, hampel)
            yield same_factors(stream, WINDOW, by_window(lof))
            yield same_factors(stream, TABLE, lof)
        yield alike_scores(polluted, "isolation_forest", by_window(isolation_forest))
        yield alike_scores(polluted, "half_space_trees(threshold: 0.7)", half_space_trees)


if __name__ == "__main__":
    conclude(checks())
