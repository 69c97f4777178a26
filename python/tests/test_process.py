"""The package inside a process: signals, threads, imports and the command."""

import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

import polc

COMMAND = Path(sysconfig.get_path("scripts")) / "pol"

# The run would take many minutes. Only a thread that gets the GIL while it lasts can end it.
INTERRUPTED_RUN = """
import os, signal, threading, time
import polc, pyarrow as pa

table = pa.concat_tables([pa.table({"x": pa.repeat(1.0, 1_000_000)})] * 10_000)
scenario = polc.Scenario("set(col_mean(x)) on x")

def interrupt(start):
    while time.process_time() < start + 0.5:
        time.sleep(0.01)
    os.kill(os.getpid(), signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=interrupt, args=[time.process_time()]).start()
try:
    scenario.run(table)
except KeyboardInterrupt:
    print("interrupted, and then", scenario.run(pa.table({"x": [1.0, 3.0]})).data["x"].to_pylist())
"""


def python(script):
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60, check=True).stdout


def test_other_threads_go_on_during_a_run_and_an_interrupt_ends_only_that_run():
    assert python(INTERRUPTED_RUN) == "interrupted, and then [2.0, 2.0]\n"


def test_polars_needs_neither_pandas_nor_pyarrow():
    script = "import sys; sys.modules.update(pandas=None, pyarrow=None); import polc, polars as pl;"
    assert python(script + "print(polc.Scenario('scale(2) on x').run(pl.DataFrame({'x': [2]})).data.item())") == "4\n"


def test_the_command_has_the_programs_version_and_exit_status(pol):
    assert pol("--version").stdout == f"pol {polc.__version__}\n"
    for arguments, status in [(["doc", "noise"], 0), (["check", "-e", "nonsense("], 1), (["nonsense"], 2)]:
        ours, theirs = (
            subprocess.run([COMMAND, *arguments], capture_output=True, text=True, check=False),
            pol(*arguments),
        )
        assert (ours.returncode, ours.stdout, ours.stderr) == (status, theirs.stdout, theirs.stderr)


def test_an_interrupt_ends_the_commands_live_input():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([COMMAND, "run", "-q", "-e", "scale(2) on x"], text=True, **pipes) as process:
        print("k,x\na,1", file=process.stdin, flush=True)
        assert [process.stdout.readline(), process.stdout.readline()] == ["k,x\n", "a,2\n"]
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) == 0


def test_the_manual_prints_what_it_shows(root):
    blocks = (root / "docs/guides/python.md").read_text().split("```")[1::2]
    code, shown = (
        "".join(block.split("\n", 1)[1] for block in blocks if block.startswith(kind)) for kind in ["python", "text"]
    )
    assert python(code) == shown
