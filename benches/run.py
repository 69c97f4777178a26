"""Runs the benchmarks of docs/reference/performance.md: `python3 benches/run.py [SECTION…]`.

It builds `pol`, installs the peers under `target/`, and works in a temporary folder that needs up to 9 GB.
"""

import argparse
import contextlib
import filecmp
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from clean_peers import MEASURED
from detecting import detectors
from latency import through
from measure import Command, lines, race
from profiling import profile
from registry import avro, plain_loop
from scaling import scaling

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
POL = ROOT / "target/release/pol"
ENVIRONMENT = ROOT / "target/peers"
PYTHON = ENVIRONMENT / "bin/python"
INPUT = Path("in.csv")
LOG = Path("out-log.csv")


def generate(kind: str, path: Path, *sizes: int) -> None:
    """In a process of its own: a command inherits the peak memory of the process that starts it."""
    subprocess.run([sys.executable, HERE / "data.py", kind, path, *map(str, sizes)], check=True)


def pol(job: str, *more: str, source: Path = INPUT, scenario: Path | None = None) -> Command:
    log = [] if job == "all_noise" else ["--log", str(LOG)]
    return [
        POL,
        "run",
        "-q",
        scenario or HERE / f"scenarios/{job}.pol",
        source,
        "-o",
        f"out{source.suffix}",
        *log,
        *more,
    ]


def without_schema(job: str) -> Path:
    """The scenario with its types left to the sample."""
    bare = Path(f"{job}.pol")
    bare.write_text(re.sub(r"schema \{.*?\}", "", (HERE / "scenarios" / bare).read_text(), flags=re.DOTALL))
    return bare


def against(peers: list[str], job: str, source: Path, runs: int) -> None:
    def work() -> list[float]:
        audit = subprocess.check_output([PYTHON, HERE / "audit.py", source, target])
        return [*map(float, audit.split()), *map(lines, log)]

    target, log = f"out{source.suffix}", [] if job == "all_noise" else [LOG]
    commands = {"pol": pol(job, source=source)}
    commands |= {peer: [PYTHON, HERE / "peers.py", peer, job, source, target, *log] for peer in peers}
    others: dict[str, Command] = {"a copy of the file": ["sh", "-c", f"cat {source} > {target}"]}
    if source == INPUT:
        # It rounds to the sample's one decimal, and so changes other cells than the peers.
        others["pol, no schema"] = pol(job, scenario=without_schema(job))
    medians = race(commands | others, runs, work, unchecked=others)
    fastest = min(medians[peer].wall for peer in peers)
    for name in ["pol", *others]:
        print(f"{job}, {source.suffix}, {name}: {fastest / medians[name].wall:.1f}x the fastest peer")


def peers(runs: int) -> None:
    for job in ["three_rules", "all_noise"]:
        against(["polars-streaming", "polars-in-memory", "duckdb"], job, INPUT, runs)


def in_format(source: Path, runs: int) -> None:
    subprocess.run([PYTHON, HERE / "convert.py", INPUT, source], check=True)
    against(["polars-streaming", "polars-in-memory"], "three_rules", source, runs)
    source.unlink()


def jsonl(runs: int) -> None:
    in_format(Path("in.jsonl"), runs)


def parquet(runs: int) -> None:
    in_format(Path("in.parquet"), runs)


def clean(runs: int) -> None:
    """On the first 1.26 million rows, as pandas takes minutes to write all."""
    source, script = Path("part.csv"), HERE / "clean_peers.py"
    generate("air_quality", source, 3)
    on = "on " + ", ".join(f"`{name}`" for name in MEASURED)
    steps = {name: f"detect {name} {on} repair set(null)" for name in ["zscore", "iqr"]}

    def work() -> list[float]:
        return [float(subprocess.check_output([PYTHON, script, "audit", "", source, "out.csv"]))]

    # The peers bridge any gap, and the longest here outlasts the default window.
    steps["interpolate"] = f"window 3000 rows; fill interpolate {on}"
    for name, step in steps.items():
        scenario = f'input {{ nulls "NA" }}; key station; prepare steps {{ {step} }}'
        Path("steps.pol").write_text(scenario)
        commands: dict[str, Command] = {"pol": [POL, "clean", "-q", "steps.pol", source, "-o", "out.csv"]}
        for peer in ["polars-streaming", "polars-in-memory", "pandas"]:
            commands[peer] = [PYTHON, script, peer, name, source, "out.csv"]
        ours, *theirs = (figures.wall for figures in race(commands, runs, work).values())
        print(f"clean, {name}: {min(theirs) / ours:.1f}x the fastest peer")
    source.unlink()


def frames(runs: int) -> None:
    subprocess.run([PYTHON, "-m", "pip", "install", "--quiet", ROOT], check=True)
    subprocess.run([PYTHON, HERE / "frames.py", INPUT, str(runs)], check=True)


def keyed(runs: int) -> None:
    medians = race({job: pol(job) for job in ["three_rules", "keyed"]}, runs)
    per_row = medians["keyed"].wall / lines(Path("out.csv")) / (medians["three_rules"].wall / lines(INPUT))
    print(f"keyed: {per_row:.2f}x the time of three_rules per output row")


def empty(runs: int) -> None:
    commands: dict[str, Command] = {
        "pol": [POL, "run", "-q", "-e", "", INPUT, "-o", "out.csv"],
        "cat": ["sh", "-c", f"cat {INPUT} > out.csv"],
    }
    medians = race(commands, runs, lambda: [filecmp.cmp(INPUT, "out.csv", shallow=False)])
    print(f"empty scenario: {medians['pol'].wall / medians['cat'].wall:.2f}x the time of cat")


def pipes(runs: int) -> None:
    header, *rows = [b"sensor,v\n", *(b"a,%d\n" % n for n in range(1, 1002))]
    fifo = Path("log.fifo")
    os.mkfifo(fifo)
    print("a lone row, pol:", through([POL, "run", "-q", "-e", "scale(2) on v", "--log", fifo], header, rows, fifo))
    print("a lone row, cat:", through(["cat"], header, rows))
    piped = f"cat {INPUT} | {shlex.join(map(str, pol('three_rules', source=Path('-'))))}"
    commands: dict[str, Command] = {
        "from a file": pol("three_rules"),
        "from a pipe": ["sh", "-c", piped],
        "cat | cat": ["sh", "-c", f"cat {INPUT} | cat > out"],
    }
    race(commands, runs)


def engines(runs: int) -> None:
    for job in ["three_rules", "all_noise", "keyed"]:
        commands = {engine: pol(job, "--engine", engine) for engine in ["jit", "interp"]}
        medians = race(commands, runs, lambda: [Path("out.csv").stat().st_size])
        print(f"{job}: the JIT is {medians['interp'].wall / medians['jit'].wall:.1f}x as fast, end to end")


def memory(_: int) -> None:
    large = Path("large.csv")
    generate("air_quality", large, 100)
    sizes = {"4.2 million rows": INPUT, "42 million rows": large}
    for job in ["three_rules", "keyed"]:
        race({f"{job[:5]}, {size}": pol(job, source=source) for size, source in sizes.items()}, 1)
    large.unlink()


def keys(runs: int) -> None:
    rows, source = 5_000_000, Path("fleet.csv")
    for sensors, windows in [(10, [3, 1000, 100_000]), (1_000_000, [3])]:
        generate("fleet", source, sensors, rows)
        medians = race({f"window {n}": pol("history", "--set", f"window={n}", source=source) for n in windows}, runs)
        print(f"{sensors} keys: {', '.join(f'{1e9 * m.wall / rows:.0f}' for m in medians.values())} ns a row")


def kafka(runs: int) -> None:
    """Every message is a JSON object with a key, and each run copies a whole topic of three partitions."""
    loop = plain_loop()
    os.environ.setdefault("KAFKA_PORT", "19092")
    os.environ["KAFKA_DATA"] = "broker"
    tool, broker, small = ROOT / "examples/kafka/broker", f"127.0.0.1:{os.environ['KAFKA_PORT']}", Path("small.csv")

    def relay(topic: str, *more: str) -> Command:
        scenario, source = HERE / "scenarios/three_rules.pol", f"kafka://{broker}/{topic}"
        return [POL, "run", "-q", scenario, source, "-o", f"kafka://{broker}/out", "--until-end", *more]

    subprocess.run([tool, "start", "log.retention.check.interval.ms=1000"], check=True)
    try:
        generate("air_quality", small, 1)
        for topic, source in [("in", INPUT), ("small", small)]:
            subprocess.run([tool, "topic", topic, "3"], check=True)
            target = ["-o", f"kafka://{broker}/{topic}", "--to", "jsonl", "--key", "station"]
            subprocess.run([POL, "run", "-q", "-e", 'input { nulls "NA" }', source, *target], check=True)
        for topic in ["out", "log"]:
            short_lived = ["retention.bytes=1", "segment.bytes=100000000", "file.delete.delay.ms=0"]
            subprocess.run([tool, "topic", topic, "3", *short_lived], check=True)
        subprocess.run(pol("three_rules"), check=True)
        records, messages = lines(LOG) - 1, lines(INPUT) - 1
        logged = relay("in", "--state", "state", "--log", f"kafka://{broker}/log")
        pairs: dict[str, tuple[Command, Command]] = {
            "pol": ([loop, broker, "in", "out"], relay("in")),
            "pol, --state and --log": (
                [loop, broker, "in", "out", "log", str(records)],
                ["sh", "-c", 'rm -rf state && exec "$@"', "sh", *logged],
            ),
        }
        written = 0

        def work() -> list[float]:
            """The messages that the broker has taken since the last call."""
            nonlocal written
            before, written = written, int(subprocess.check_output([loop, broker, "count", "out", "log"]))
            return [written - before]

        for name, (baseline, command) in pairs.items():
            work()
            plain, ours = race({"plain loop": baseline, name: command}, runs, work).values()
            print(f"{name}: {messages / ours.wall:,.0f} rows a second, {plain.wall / ours.wall:.0%} of the plain loop")
        race({"pol, a tenth as many": relay("small")}, 1)
    finally:
        subprocess.run([tool, "stop"], check=True)


def kernel(_: int) -> None:
    options = ["--quiet", "--locked", "--bench", "kernel"]
    subprocess.run(["cargo", "bench", *options, "--", INPUT.resolve()], cwd=ROOT, check=True)


SECTIONS: list[Callable[[int], None]] = [
    peers,
    jsonl,
    parquet,
    frames,
    keyed,
    empty,
    pipes,
    engines,
    memory,
    keys,
    scaling,
    profile,
    clean,
    detectors,
    kafka,
    avro,
    kernel,
]


def main() -> None:
    names = [section.__name__ for section in SECTIONS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"{', '.join(names)}; all by default")
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(names):
        parser.error(f"there is no section {unknown.pop()}")

    if os.environ.get("POL_DATA"):
        os.environ["POL_DATA"] = str(Path(os.environ["POL_DATA"]).resolve())
    subprocess.run(["cargo", "build", "--quiet", "--release", "--locked"], cwd=ROOT, check=True)
    if not PYTHON.exists():
        subprocess.run([sys.executable, "-m", "venv", ENVIRONMENT], check=True)
    subprocess.run([PYTHON, "-m", "pip", "install", "--quiet", "-r", HERE / "requirements.txt"], check=True)
    with tempfile.TemporaryDirectory() as folder:
        generate("air_quality", Path(folder) / INPUT, 10)
        print(f"{'real' if os.environ.get('POL_DATA') else 'synthetic'} data; medians of {arguments.runs} runs")
        with contextlib.chdir(folder):
            for section in SECTIONS:
                if section.__name__ in (arguments.sections or names):
                    section(arguments.runs)


if __name__ == "__main__":
    main()
