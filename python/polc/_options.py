"""The seed and the params, in the form that the engine takes."""

import operator
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, time, timedelta
from decimal import Decimal
from numbers import Integral, Real
from typing import TypeAlias

Scalar: TypeAlias = bool | int | float | str | date | time | timedelta
Params: TypeAlias = Mapping[str, Scalar | Sequence[Scalar]]
Options: TypeAlias = tuple[int | None, list[tuple[str, str]]]

_ESCAPES = str.maketrans({'"': r"\"", "\\": r"\\", "\n": r"\n", "\r": r"\r", "\t": r"\t"})


def options(seed: int | None, params: Params | None) -> Options:
    if seed is not None and not 0 <= operator.index(seed) < 2**64:
        raise ValueError(f"a seed is from 0 to 2**64 - 1, not {seed}")
    # A text is passed on as after `--set`, so that "30%" and "2h" work too.
    return seed, [
        (name, value if isinstance(value, str) else _literal(value)) for name, value in (params or {}).items()
    ]


def extent(value: int | str | timedelta | None) -> str | None:
    """A count of rows or a duration, as after `--window`."""
    return value if value is None or isinstance(value, str) else _literal(value)


def names(given: str | Iterable[object]) -> list[str]:
    """One name, or several."""
    return [given] if isinstance(given, str) else list(map(str, given))


def _literal(value: object) -> str:
    match value:
        case bool():
            return str(value).lower()
        case str():
            return f'"{value.translate(_ESCAPES)}"'
        case Integral():
            return str(value)
        case Real():
            return repr(float(value))
        case date() | time():
            return value.isoformat()
        case timedelta():
            return f"{Decimal(value // timedelta(microseconds=1)).scaleb(-6):f}s"
        case list() | tuple():
            return f"[{', '.join(map(_literal, value))}]"
    raise TypeError(f"a param is a number, bool, text, time or duration, or a list of them, not {value!r}")
