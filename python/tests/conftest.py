import os
import re
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture
def pol(tmp_path):
    """Runs the program in a scratch folder: the one that `POL` names, or else the package's own."""
    program = [os.environ["POL"]] if "POL" in os.environ else [sys.executable, "-m", "polc"]

    def run(*arguments):
        return subprocess.run(
            [*program, *map(str, arguments)], cwd=tmp_path, capture_output=True, text=True, check=False
        )

    return run


@pytest.fixture
def unpadded():
    """Drops the zeros that fill up a log's numbers. A stream has no sample to show that its column writes none."""

    def without_zeros(text):
        return text.rstrip("0").rstrip(".") if re.fullmatch(r"-?\d+\.\d+", text or "") else text

    return lambda log: [record | {"after": without_zeros(record["after"])} for record in log]


@pytest.fixture
def root():
    return Path(__file__).parents[2]
