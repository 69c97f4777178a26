"""Fills `corpus/` with seeds from the manual and the examples: `python3 tests/fuzz/seed.py`."""

import csv
import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


# The manual's blocks name columns that the target's table lacks.
BLOCKS = b"""param $rate = 20%
key sensor
spike(50) on temp when chance($rate)
prepare tidy {
  window 12 rows slide 6 rows
  reorder(lateness: 2h); require count > 0; dedupe on temp, count
  detect [hampel(radius: 2), lof] on temp repair [drop, interpolate]
  fill mean on temp
}
experiment trial {
  vary $rate in [10%, 30%]; repeat 2; window all
  predict count from temp with knn(neighbors: 2)
}
"""


def scenarios() -> Iterator[bytes]:
    yield BLOCKS
    for folder in ["examples", "src/compiler/std"]:
        yield from (path.read_bytes() for path in (ROOT / folder).glob("*.pol"))
    for page in (ROOT / "docs").rglob("*.md"):
        yield from re.findall(rb"```pol\n(.*?)```", page.read_bytes(), re.DOTALL)


def samples() -> Iterator[list[str]]:
    for path in [*(ROOT / "examples/data").glob("*.csv"), ROOT / "src/compiler/builtins/sample.csv"]:
        yield path.read_text(encoding="utf-8").splitlines()[:4]


def tables() -> Iterator[bytes]:
    for lines in samples():
        text = "\n".join(lines) + "\n"
        yield text.encode()
        yield ("Title\n\n" + text).replace(",", ";").replace(".", ",").replace("\n", "\r\n").encode("cp1252", "replace")
        yield text.replace(",", "\t").encode("utf-16")
        yield ("# " + text).replace(",", "  ").encode()
        yield re.sub(r"[^,\n]+", r'"\g<0>"', text).encode()


def objects() -> Iterator[bytes]:
    for lines in samples():
        rows = [
            {name: float(cell) if re.fullmatch(r"[\d.]+", cell) else cell for name, cell in row.items()}
            for row in csv.DictReader(lines)
        ]
        yield "".join(json.dumps(row) + "\n" for row in rows).encode()
        yield "\r\n".join(json.dumps({"a": row, "b": [1, None]}, separators=(",", ":")) for row in rows).encode()


for target, seeds in {"scenario": scenarios(), "csv": tables(), "jsonl": objects()}.items():
    corpus = HERE / "corpus" / target
    corpus.mkdir(parents=True, exist_ok=True)
    for seed in seeds:
        (corpus / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
