"""Runs docs/guides/pipeline.md as it stands, and the checks of `clients` on its servers. `.ci/registry` runs this."""

import contextlib
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import clients

ROOT = Path(__file__).resolve().parents[2]
PAGE = (ROOT / "docs/guides/pipeline.md").read_text()


def blocks(language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE)


def free_ports(count: int) -> int:
    """The first of some in a row, away from those of `.ci/kafka`."""
    for first in range(23000, 24000, count):
        with contextlib.suppress(OSError), contextlib.ExitStack() as sockets:
            for port in range(first, first + count):
                sockets.enter_context(socket.socket()).bind(("127.0.0.1", port))
            return first
    raise OSError("no free ports")


def shell(script: str, status: int = 0) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(["bash", "-ec", script], capture_output=True, text=True, timeout=600, check=False)
    assert done.returncode == status, f"{script}exits with {done.returncode}:\n{done.stdout}{done.stderr}"
    return done


def main(pol: str) -> None:
    began, port = time.monotonic(), free_ports(3)
    ours = [block.replace(":9092", f":{port}").replace(":8081", f":{port + 2}") for block in blocks("sh")]
    (start, check, run, stop), (refusal, score) = ours, blocks("text")
    variables = "".join(line for line in start.splitlines(keepends=True) if re.match(r"\w+=", line))
    assert (ROOT / "examples/pipeline/faults.pol").read_text().endswith(blocks("pol")[0])
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        Path("examples").symlink_to(ROOT / "examples")
        path = os.pathsep.join([str(Path(pol).parent), str(Path(sys.executable).parent), os.environ["PATH"]])
        os.environ |= {"PATH": path, "KAFKA_PORT": str(port), "REGISTRY_PORT": str(port + 2)}
        os.environ |= {"KAFKA_DATA": f"{folder}/broker", "REGISTRY_DATA": f"{folder}/registry"}
        try:
            shell(start.replace("examples/kafka/", f"{ROOT}/examples/kafka/"))
            refused, scored = shell(variables + check, 1).stderr, shell(variables + run).stdout
            clients.check_all(f"127.0.0.1:{port}", f"http://127.0.0.1:{port + 2}/apis/ccompat/v6")
            assert (refused, scored) == (refusal, score), refused + scored
        finally:
            shell(stop.replace("examples/kafka/", f"{ROOT}/examples/kafka/"))
    print(f"The guide and the checks with a real registry passed ({time.monotonic() - began:.0f} s)")


if __name__ == "__main__":
    main(*sys.argv[1:])
