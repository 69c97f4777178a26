"""Has the parser of Prometheus's own client read `/metrics`, and compares what it finds with the JSON profile."""

import csv
import io
import json
import signal
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable

from prometheus_client.parser import text_string_to_metric_families

PATIENCE = 120
COLUMN, KEY = 'back\\slash "é"\n{x}', 'a "b"\\,c'
CONDITION, RULE = "completeness < 99%", 'k != "z"'

Samples = dict[tuple[str, ...], float]


def hours(numbers: range) -> str:
    """Synthetic readings. From the third day on a column is empty, and one of the two keys is silent."""
    text = io.StringIO()
    for hour in numbers:
        stamp = f"2024-01-{1 + hour // 24:02}T{hour % 24:02}:00:00Z"
        csv.writer(text).writerows([[stamp, "a", hour % 7], [stamp, KEY, 1]] if hour < 48 else [[stamp, "a", ""]])
    return text.getvalue()


def scrape(address: str) -> Samples:
    """By the name and the labels' values."""
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address, timeout=PATIENCE) as answer:
        assert answer.headers["Content-Type"] == "text/plain; version=0.0.4; charset=utf-8"
        families = list(text_string_to_metric_families(answer.read().decode()))
    assert all(family.type in {"counter", "gauge"} and family.documentation for family in families)
    samples = [((one.name, *one.labels.values()), one.value) for family in families for one in family.samples]
    assert len(dict(samples)) == len(samples), "a series comes twice"
    return dict(samples)


def scrape_until(address: str, is_reached: Callable[[Samples], bool]) -> Samples:
    deadline = time.monotonic() + PATIENCE
    while not is_reached(samples := scrape(address)):
        assert time.monotonic() < deadline, samples
        time.sleep(0.05)
    return samples


def main(pol: str) -> None:
    flags = ["-e", "key k", "--window", "1d", "--rule", RULE, "--fail", CONDITION, "--format", "json", "--serve", "0"]
    pipe = subprocess.PIPE
    with subprocess.Popen([pol, "profile", *flags], stdin=pipe, stdout=pipe, stderr=pipe, encoding="utf-8") as run:
        try:
            assert run.stdin and run.stdout and run.stderr
            address = run.stderr.readline().split()[-1] + "metrics"
            assert scrape(address)["pol_rows_total",] == 0

            csv.writer(run.stdin).writerow(["t", "k", COLUMN])
            print(hours(range(48)), end="", file=run.stdin, flush=True)
            sound = scrape_until(address, lambda samples: samples["pol_rows_total",] == 96)
            assert (sound["pol_windows_total",], sound["pol_failing", CONDITION]) == (1, 0)
            assert sound["pol_window_key_rows", KEY] == 24

            run.stdin.write(hours(range(48, 72)))
            run.stdin.close()
            last = scrape_until(address, lambda samples: samples["pol_input_ended",] == 1)
            *_, window, profile = (json.loads(run.stdout.readline()) for _ in range(4))
            run.send_signal(signal.SIGINT)
            assert run.wait(PATIENCE) == 3
        finally:
            run.kill()

    expected: Samples = {
        ("pol_rows_total",): 120,
        ("pol_window_rows",): 24,
        ("pol_window_start_timestamp_seconds",): 1_704_240_000,
        ("pol_window_key_rows", KEY): 0,
        ("pol_column_nulls_total", COLUMN): 24,
        ("pol_window_column_completeness_ratio", COLUMN): 0,
        ("pol_rule_checks_total", RULE): 120,
        ("pol_failing", CONDITION): 1,
        ("pol_failed_windows_total", CONDITION): 1,
    }
    for dimension, share in profile["quality"].items():
        expected["pol_quality_ratio", dimension] = share
        if window[dimension] is not None:
            expected["pol_window_quality_ratio", dimension] = window[dimension]
    assert {series: last.get(series) for series in expected} == expected
    assert ("pol_window_column_mean", COLUMN) not in last
    assert last["pol_last_row_timestamp_seconds",] > sound["pol_last_row_timestamp_seconds",]
    print(f"Prometheus's parser read {len(last)} series")


if __name__ == "__main__":
    main(*sys.argv[1:])
