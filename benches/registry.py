"""Avro from topic to topic, beside a plain loop that only consumes and produces the same messages."""

import json
import os
import subprocess
import sys
from pathlib import Path

from measure import Command, lines, race

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
POL = ROOT / "target/release/pol"
PYTHON = ROOT / "target/peers/bin/python"
BROKER, REGISTRY = (ROOT / "examples/kafka" / name for name in ["broker", "registry"])
COPIES = 10


def plain_loop() -> Path:
    build = ["cargo", "build", "--quiet", "--release", "--locked", "--bench", "plain_loop", "--message-format", "json"]
    artifacts = [json.loads(line) for line in subprocess.check_output(build, cwd=ROOT).splitlines()]
    return Path(next(one["executable"] for one in artifacts if one.get("target", {}).get("name") == "plain_loop"))


def avro(runs: int) -> None:
    """Every message has 18 fields and a key, and each run copies a whole topic of three partitions."""
    loop, source = plain_loop(), Path("small.csv")
    broker = f"127.0.0.1:{os.environ.setdefault('KAFKA_PORT', '19092')}"
    url = f"http://127.0.0.1:{os.environ.setdefault('REGISTRY_PORT', '19081')}/apis/ccompat/v6"
    os.environ |= {"KAFKA_DATA": "avro-broker", "REGISTRY_DATA": "registry"}
    written = 0

    def relay(topic: str) -> Command:
        ends = [f"kafka://{broker}/{topic}", "-o", f"kafka://{broker}/out"]
        return [POL, "run", "-q", HERE / "scenarios/three_rules.pol", *ends, "--registry", url, "--until-end"]

    def work() -> list[float]:
        """The messages that the broker has taken since the last call."""
        nonlocal written
        before, written = written, int(subprocess.check_output([loop, broker, "count", "out"]))
        return [written - before]

    try:
        subprocess.run([BROKER, "start", "log.retention.check.interval.ms=1000"], check=True)
        subprocess.run([REGISTRY, "start"], check=True)
        subprocess.run([sys.executable, HERE / "data.py", "air_quality", source, "1"], check=True)
        for topic, copies in [("in", COPIES), ("small", 1)]:
            subprocess.run([BROKER, "topic", topic, "3"], check=True)
            subprocess.run([PYTHON, HERE / "avro_topic.py", broker, url, topic, source, str(copies)], check=True)
        short_lived = ["retention.bytes=1", "segment.bytes=100000000", "file.delete.delay.ms=0"]
        subprocess.run([BROKER, "topic", "out", "3", *short_lived], check=True)
        plain, ours = race({"plain loop": [loop, broker, "in", "out"], "pol": relay("in")}, runs, work).values()
        rate = COPIES * (lines(source) - 1) / ours.wall
        print(f"avro: {rate:,.0f} messages a second, {plain.wall / ours.wall:.0%} of the plain loop")
        race({"pol, a tenth as many": relay("small")}, 1)
    finally:
        for tool in [REGISTRY, BROKER]:
            subprocess.run([tool, "stop"], check=True)
