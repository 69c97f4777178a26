"""The user's models, detectors and imputers, in the one form that the engine calls. It decides which rows they see."""

import copy
import sys
from collections.abc import Callable
from typing import Any, TypeAlias

from . import _polc

Convert: TypeAlias = Callable[[_polc.Table], Any]
Columns: TypeAlias = list[list[float]]
Answer: TypeAlias = tuple[Columns | None, Columns | None]
"""Cells or scores, and flags."""


def name_of(method: object) -> str:
    return str(getattr(method, "__name__", type(method).__name__))


def _numpy() -> Any:
    """Whoever has a method of their own has NumPy, which the package does not need otherwise."""
    import numpy

    return numpy


def _fresh(estimator: Any, seed: int) -> Any:
    """An unfitted copy, in which each `random_state` that was left open is the seed."""
    if not hasattr(estimator, "set_params") or "sklearn.base" not in sys.modules:
        return copy.deepcopy(estimator)
    clone = sys.modules["sklearn.base"].clone(estimator)
    params = clone.get_params().items()
    return clone.set_params(**{name: seed for name, value in params if name.endswith("random_state") and value is None})


def _is_row_wise(estimator: object) -> bool:
    """Once fitted, scikit-learn's own estimators take each row by itself, unless they hold someone's function."""
    if not type(estimator).__module__.startswith("sklearn."):
        return False
    params = estimator.get_params().items()  # type: ignore[attr-defined]
    return all(
        type(value).__module__.startswith("sklearn.")
        if hasattr(value, "fit")
        else not name.endswith("func") or not value
        for name, value in params
    )


def _array(answer: Any) -> Any:
    if answer is None:
        raise TypeError("it returned None")
    array = _numpy().asarray(answer)
    if array.ndim not in (1, 2):
        raise ValueError(f"its answer has the wrong shape: {array.shape}, and it needs one or two dimensions")
    return array


def _columns(array: Any) -> Columns:
    columns: Columns = (array[:, None] if array.ndim == 1 else array).astype(float).T.tolist()
    return columns


def _names(frame: Any) -> list[Any]:
    return list(getattr(frame, "column_names", None) or getattr(frame, "columns", []))


def _expect_object(noun: str, method: object) -> None:
    if isinstance(method, type):
        raise TypeError(f"the {noun} is the class {method.__name__}; pass an object, as in {method.__name__}()")


class Model:
    def __init__(self, estimator: Any, convert: Convert) -> None:
        _expect_object("model", estimator)
        if not (hasattr(estimator, "fit") and hasattr(estimator, "predict")):
            raise TypeError(f"a model has `fit` and `predict`, and this is a {type(estimator).__name__}")
        self._estimator = estimator
        self._convert = convert

    def __call__(
        self, training: _polc.Table, targets: list[float], has_labels: bool, test: _polc.Table, seed: int
    ) -> list[float]:
        model = _fresh(self._estimator, seed)
        model.fit(self._convert(training), _numpy().array(targets, dtype=int if has_labels else float))
        predictions = _array(model.predict(self._convert(test)))
        if predictions.ndim == 2 and predictions.shape[1] != 1:
            raise ValueError(f"its predictions have the wrong shape: {predictions.shape}, and a row needs just one")
        return _columns(predictions)[0]


class Step:
    """A function, or an estimator that is fitted whenever a seed is given."""

    noun: str
    verbs: tuple[str, ...]
    """An estimator has `fit` and one of these."""

    def __init__(self, method: Any, convert: Convert) -> None:
        _expect_object(self.noun, method)
        self._is_estimator = hasattr(method, "fit") and any(hasattr(method, verb) for verb in self.verbs)
        if not self._is_estimator and not callable(method):
            raise TypeError(
                f"the {self.noun} is a {type(method).__name__}, which is no function "
                f"and lacks `fit` and `{self.verbs[0]}`; ours go in a `prepare` block"
            )
        self.takes_rows_alone = self._is_estimator and _is_row_wise(method)
        self._method = method
        self._convert = convert
        self._fitted: Any = None

    def __call__(self, columns: _polc.Table, times: _polc.Table | None, seed: int | None) -> Answer:
        frame = self._convert(columns)
        if hasattr(frame, "set_axis"):
            # Arrow's memory is read-only.
            frame = (frame if times is None else frame.set_axis(self._convert(times)["time"])).copy()
        if not self._is_estimator:
            return self._read(self._method(frame), frame)
        if seed is None:
            return self._apply(frame)
        self._fitted = _fresh(self._method, seed)
        return self._fit(frame)

    def _read(self, answer: Any, frame: Any) -> Answer:
        raise NotImplementedError

    def _fit(self, frame: Any) -> Answer:
        raise NotImplementedError

    def _apply(self, frame: Any) -> Answer:
        raise NotImplementedError

    def _fit_transform(self, frame: Any) -> Any:
        if hasattr(self._fitted, "fit_transform"):
            return self._fitted.fit_transform(frame)
        self._fitted.fit(frame)
        return self._fitted.transform(frame)


def _aligned(answer: Any, frame: Any) -> Any:
    """As an array in the order of the frame's columns. Rows in another order would be graded against the wrong ones."""
    names = _names(answer)
    if names != _names(frame) and sorted(map(str, names)) == sorted(_names(frame)):
        answer = answer.select(_names(frame)) if hasattr(answer, "select") else answer[_names(frame)]
    has_other_index = (
        hasattr(answer, "set_axis") and hasattr(frame, "set_axis") and not answer.index.equals(frame.index)
    )
    if has_other_index and answer.index.sort_values().equals(frame.index.sort_values()):
        raise ValueError("it returned the rows in another order")
    return _array(answer)


class Imputer(Step):
    noun = "imputer"
    verbs = ("transform",)

    def _read(self, answer: Any, frame: Any) -> Answer:
        return _columns(_aligned(answer, frame)), None

    def _fit(self, frame: Any) -> Answer:
        # scikit-learn's imputers leave out a column in which they have seen no value.
        has_value = ~_numpy().isnan(_array(frame)).all(axis=0)
        self._seen = [name for name, is_seen in zip(_names(frame), has_value, strict=True) if is_seen]
        return self._of_seen(self._fit_transform, frame)

    def _apply(self, frame: Any) -> Answer:
        return self._of_seen(self._fitted.transform, frame)

    def _of_seen(self, transform: Callable[[Any], Any], frame: Any) -> Answer:
        if self._seen == _names(frame):
            return self._read(transform(frame), frame)
        columns = dict(zip(_names(frame), _columns(_array(frame)), strict=True))
        if self._seen:
            part = frame.select(self._seen) if hasattr(frame, "select") else frame[self._seen]
            filled = _columns(_aligned(transform(part), part))
            if len(filled) != len(self._seen):
                raise ValueError(f"its answer has the wrong shape: {len(filled)} columns for {len(self._seen)}")
            columns.update(zip(self._seen, filled, strict=True))
        return list(columns.values()), None


class Detector(Step):
    noun = "detector"
    verbs = ("predict", "fit_predict", "decision_function", "score_samples", "transform")

    def _read(self, answer: Any, frame: Any) -> Answer:
        if isinstance(answer, tuple) and len(answer) == 2:
            scores, flags = (_columns(_aligned(part, frame)) for part in answer)
            return scores, flags
        array = _aligned(answer, frame)
        if array.dtype.kind == "O" and any(isinstance(cell, bool) for cell in array.flat):
            # A comparison with a null gives a null in Polars and in pandas' nullable types, and flags nothing.
            array = _numpy().array([cell is True for cell in array.flat]).reshape(array.shape)
        return (None, _columns(array)) if array.dtype.kind in "biu" else (_columns(array), None)

    def _filled(self, frame: Any) -> Any:
        """Few estimators take nulls, so these read as the mean of the rows that it learns from."""
        means = dict(zip(_names(frame), self._means.tolist(), strict=True))
        if hasattr(frame, "fillna"):
            return frame.fillna(means)
        if hasattr(frame, "with_columns"):
            return frame.with_columns(frame[name].fill_null(mean) for name, mean in means.items())
        return frame.from_pydict({name: frame[name].fill_null(mean) for name, mean in means.items()})

    def _fit(self, frame: Any) -> Answer:
        numpy, cells, fitted = _numpy(), _array(frame), self._fitted
        self._means = numpy.nansum(cells, axis=0) / numpy.maximum((~numpy.isnan(cells)).sum(axis=0), 1)
        self._training = frame = self._filled(frame)
        if not any(hasattr(fitted, verb) for verb in self.verbs[:-1]):
            return self._read(self._fit_transform(frame), frame)
        if hasattr(fitted, "novelty") and not hasattr(fitted, "decision_scores_") and _is_sklearn(fitted):
            # LocalOutlierFactor judges either the rows that it learns from or others, never both.
            labels = fitted.set_params(novelty=False).fit_predict(frame)
            return _columns(-fitted.negative_outlier_factor_), _columns(labels == -1)
        if not any(hasattr(fitted, verb) for verb in ("predict", "decision_function", "score_samples")):
            return None, self._flags(fitted.fit_predict(frame))
        fitted.fit(frame)
        if hasattr(fitted, "decision_scores_"):
            labels = getattr(fitted, "labels_", None)
            return _columns(_array(fitted.decision_scores_)), None if labels is None else _columns(_array(labels))
        return self._judge(frame)

    def _apply(self, frame: Any) -> Answer:
        if _is_sklearn(self._fitted) and getattr(self._fitted, "novelty", None) is False:
            self._fitted.set_params(novelty=True).fit(_array(self._training))
            return self._judge(_array(self._filled(frame)))
        return self._judge(self._filled(frame))

    def _judge(self, frame: Any) -> Answer:
        fitted = self._fitted
        scorer = next((verb for verb in ("decision_function", "score_samples") if hasattr(fitted, verb)), None)
        # That of a mixture or of k-means gives clusters.
        has_flags = hasattr(fitted, "predict") and (self._is_outlier_detector() or not self._follows_sklearn())
        if scorer is None and not has_flags:
            if hasattr(fitted, "predict") or not hasattr(fitted, "transform"):
                raise TypeError("it gives neither scores nor flags for the rows; wrap it in a function that does")
            return self._read(fitted.transform(frame), frame)
        sign = -1 if self._follows_sklearn() else 1
        scores = None if scorer is None else _columns(sign * _array(getattr(fitted, scorer)(frame)))
        return scores, self._flags(fitted.predict(frame)) if has_flags else None

    def _last_step(self) -> Any:
        return self._fitted.steps[-1][1] if hasattr(self._fitted, "steps") else self._fitted

    def _is_outlier_detector(self) -> bool:
        return any(kind.__name__ == "OutlierMixin" for kind in type(self._last_step()).__mro__)

    def _follows_sklearn(self) -> bool:
        """There an outlier is -1 and scores low. In PyOD, and anywhere else, it is 1 and scores high."""
        last = self._last_step()
        return not hasattr(last, "decision_scores_") and (self._is_outlier_detector() or _is_sklearn(last))

    def _flags(self, labels: Any) -> Columns:
        return _columns(_array(labels) == -1 if self._follows_sklearn() else _array(labels))


def _is_sklearn(estimator: object) -> bool:
    return type(estimator).__module__.startswith("sklearn.")
