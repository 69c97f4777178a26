"""How long a row that arrives alone takes through a command."""

import statistics
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from measure import Command


def through(command: Command, header: bytes, rows: Sequence[bytes], log: Path | None = None) -> str:
    """Sends each row once the one before has come back, with a line in the named pipe `log` if there is one."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin and process.stdout
        outputs: list[IO[bytes]] = [process.stdout, *([log.open("rb")] if log else [])]
        process.stdin.write(header)
        times: list[float] = []
        for row in rows:
            time.sleep(0.005)
            start = time.perf_counter()
            process.stdin.write(row)
            process.stdin.flush()
            for output in outputs * (1 if times else 2):
                assert output.readline()
            times.append(1000 * (time.perf_counter() - start))
    # The first row ends the sample, which takes a pause.
    percentiles = statistics.quantiles(times[1:], n=100)
    return f"median {percentiles[49]:.2f} ms, 99th percentile {percentiles[98]:.2f} ms, most {max(times[1:]):.2f} ms"
