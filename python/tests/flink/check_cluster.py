"""A real cluster against the program `pol`. It takes a minute, so pytest runs it only when it is named."""

import csv
import os
import signal
from collections import Counter
from pathlib import Path

import fleet
import pytest
from cluster import Cluster, wait_for

JOB = Path(__file__).with_name("job.py")
READINGS = list(fleet.readings(6000))


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        cluster.start()
        yield cluster


def write(path, rows):
    # The log shows a cell as it is spelled, and Flink's typed 3.0 is spelled 3.
    path.write_text("".join(",".join(str(cell).removesuffix(".0") for cell in row) + "\n" for row in rows))
    return path


def read(*paths):
    return [row for path in paths for row in csv.reader(path.read_text().splitlines())]


def shortest(rows):
    """Java and `pol` spell whole floats differently."""
    return [[cell.removesuffix(".0") for cell in row] for row in rows]


def committed(folder):
    """A sink shows its files only once a checkpoint covers them."""
    return read(*folder.glob("*/part-*"))


def assert_as_on_one_machine(pol, folder):
    def run(readings):
        write(folder / "in.csv", [fleet.FIELDS, *readings])
        assert pol("run", fleet.SCENARIO, "in.csv", "-o", "out.csv", "--log", "log.csv", "--ids").returncode == 0
        # Flink gives a record's key first, and not last.
        return shortest(read(folder / "out.csv")[1:]), shortest(row[:-1] for row in read(folder / "log.csv")[1:])

    data, log = shortest(committed(folder / "data")), shortest(committed(folder / "log"))
    rows, records = run(READINGS)
    assert Counter((id, *rest) for _, id, _, *rest in data) == Counter(map(tuple, rows))
    assert Counter((id, *rest) for _, id, _, *rest in log) == Counter((id, *rest) for id, _, *rest in records)
    for sensor in fleet.SENSORS:
        rows, records = run([row for row in READINGS if row[2] == sensor])
        numbered = sorted((int(row), [id, *rest]) for key, id, row, *rest in data if key == sensor)
        assert numbered == list(enumerate(rows, 1))
        assert sorted(record for key, *record in log if key == sensor) == sorted(records)


def test_two_task_managers_give_what_one_machine_does(cluster, pol, tmp_path):
    job = cluster.submit(JOB, write(tmp_path / "readings.csv", READINGS), tmp_path)
    wait_for("the job's end", lambda: cluster.has_finished(job))
    [vertex] = [vertex for vertex in cluster.ask(f"jobs/{job}")["vertices"] if "Pollute" in vertex["name"]]
    tasks = cluster.ask(f"jobs/{job}/vertices/{vertex['id']}")["subtasks"]
    assert len({task["taskmanager-id"] for task in tasks if task["metrics"]["read-records"]}) == 2
    assert_as_on_one_machine(pol, tmp_path)


def test_a_job_that_loses_a_task_manager_restores_on_the_other(cluster, pol, tmp_path):
    job = cluster.submit(JOB, write(tmp_path / "readings.csv", READINGS), tmp_path, tmp_path / "hurry")
    wait_for("a checkpoint", lambda: cluster.has_finished(job) or len(committed(tmp_path / "data")) > 600)
    assert cluster.parallelism(job) == 2
    os.kill(cluster.task_managers[0].pid, signal.SIGKILL)
    assert len(committed(tmp_path / "data")) < len(READINGS) / 2
    (tmp_path / "hurry").touch()
    wait_for("the job's end", lambda: cluster.has_finished(job))
    assert cluster.ask(f"jobs/{job}/checkpoints")["counts"]["restored"] > 0
    assert cluster.parallelism(job) == 1
    assert_as_on_one_machine(pol, tmp_path)
