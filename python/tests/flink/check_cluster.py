"""A real cluster against the program `pol`. It takes minutes, so pytest runs it only when it is named."""

import csv
import os
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import fleet
import manual
import polc
import pytest
from cluster import HOME, Cluster, wait_for

HERE = Path(__file__).parent
JAR = Path(polc.__file__).with_name("flink") / "polc.jar"


@pytest.fixture(scope="module")
def processes(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


@pytest.fixture
def cluster(processes):
    processes.start()
    return processes


@pytest.fixture(scope="module")
def jar(processes, tmp_path_factory):
    """The id of a jar with `ClusterJob`, which carries the library."""
    folder = tmp_path_factory.mktemp("job")
    (folder / "job/lib").mkdir(parents=True)
    shutil.copy(JAR, folder / "job/lib")
    compile = ["javac", "-proc:none", "-cp", f"{HOME}/lib/*:{JAR}", "-d", "job", HERE / "ClusterJob.java"]
    subprocess.run(compile, cwd=folder, check=True)
    subprocess.run(["jar", "cfe0", "job.jar", "ClusterJob", "-C", "job", "."], cwd=folder, check=True)
    processes.start()
    return processes.upload(folder / "job.jar")


class Job:
    """It takes a checkpoint only when it is asked to."""

    def __init__(self, cluster, jar, folder, *flags, **settings):
        self.cluster, self.jar, self.folder, self.flags = cluster, jar, folder, flags
        self.settings = {"execution.checkpointing.interval": "1h", "execution.checkpointing.min-pause": "1h"} | settings
        self.before, self.fed = 0, 0
        write(folder / "live", [])

    def start(self, parallelism, savepoint=None):
        request = {
            "programArgsList": [str(fleet.SCENARIO), str(self.folder), *self.flags],
            "parallelism": parallelism,
            "savepointPath": savepoint,
            "flinkConfiguration": self.settings,
        }
        self.id = self.cluster.ask(f"jars/{self.jar}/run", request)["jobid"]
        wait_for("the job's tasks", lambda: self.cluster.runs_at(self.id, parallelism))
        return self

    def readings(self):
        return list(fleet.readings(self.before + self.fed))

    def feed(self, rows):
        """Returns once the source has given them."""
        self.fed += rows
        write(self.folder / "next", self.readings()[self.before :]).replace(self.folder / "live")
        given = self.folder / "live-given"

        def is_given():
            assert not self.cluster.has_finished(self.id)
            return given.exists() and given.read_text() == str(self.fed)

        wait_for("the source", is_given)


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


def assert_as_on_one_machine(pol, folder, all_readings):
    def run(readings):
        write(folder / "in.csv", [fleet.FIELDS, *readings])
        assert pol("run", fleet.SCENARIO, "in.csv", "-o", "out.csv", "--log", "log.csv", "--ids").returncode == 0
        # Flink gives a record's key first, and not last.
        return shortest(read(folder / "out.csv")[1:]), shortest(row[:-1] for row in read(folder / "log.csv")[1:])

    data, log = shortest(committed(folder / "data")), shortest(committed(folder / "log"))
    rows, records = run(all_readings)
    assert Counter((id, *rest) for _, id, _, *rest in data) == Counter(map(tuple, rows))
    assert Counter((id, *rest) for _, id, _, *rest in log) == Counter((id, *rest) for id, _, *rest in records)
    for sensor in fleet.SENSORS:
        rows, records = run([row for row in all_readings if row[2] == sensor])
        numbered = sorted((int(row), [id, *rest]) for key, id, row, *rest in data if key == sensor)
        assert numbered == list(enumerate(rows, 1))
        assert sorted(record for key, *record in log if key == sensor) == sorted(records)


def test_the_java_job_of_the_manual(cluster, pol, tmp_path):
    (tmp_path / "faults.pol").write_text(manual.block("seed 7"))
    (tmp_path / "Readings.java").write_text(manual.block("class Readings"))
    (tmp_path / "java/target").mkdir(parents=True)
    shutil.copy(JAR, tmp_path / "java/target")
    *build, run = manual.block("javac").splitlines()
    subprocess.run(
        "\n".join(["set -e", *build]), shell=True, cwd=tmp_path, env=os.environ | {"FLINK_HOME": HOME}, check=True
    )
    assert run == '"$FLINK_HOME/bin/flink" run job.jar faults.pol "$PWD/out"'
    job = cluster.flink_run(tmp_path / "job.jar", tmp_path / "faults.pol", tmp_path / "out")
    wait_for("the job's end", lambda: cluster.has_finished(job))
    rows, records = manual.on_one_machine(pol, tmp_path)
    data = [line for file in tmp_path.glob("out/data/*/part-*") for line in file.read_text().splitlines()]
    assert sorted(data) == sorted(f"+I[{n}, {sensor}, {'null' if temp is None else temp}]" for n, sensor, temp in rows)
    assert len(committed(tmp_path / "out/log")) == len(records)


def test_a_python_job_on_two_task_managers(cluster, pol, tmp_path):
    readings = list(fleet.readings(3000))
    job = cluster.flink_run(
        "--python", HERE / "job.py", fleet.SCENARIO, write(tmp_path / "clean.csv", readings), tmp_path
    )
    wait_for("the job's end", lambda: cluster.has_finished(job))
    tasks = cluster.ask(f"jobs/{job}/vertices/{cluster.operator(job)['id']}")["subtasks"]
    assert len({task["taskmanager-id"] for task in tasks if task["metrics"]["read-records"]}) == 2
    assert_as_on_one_machine(pol, tmp_path, readings)


def test_a_finished_source_beside_an_idle_one(cluster, jar, pol, tmp_path):
    job = Job(cluster, jar, tmp_path, "idle")
    job.before = 1500
    write(tmp_path / "bounded", [*job.readings(), ["end"]])
    job.start(2)
    watermarks = f"jobs/{job.id}/vertices/{cluster.operator(job.id)['id']}/watermarks"
    wait_for("the greatest watermark", lambda: [at["value"] for at in cluster.ask(watermarks)] == [str(2**63 - 1)] * 2)
    job.feed(1500)
    cluster.stop(job.id, drain=True)
    assert_as_on_one_machine(pol, tmp_path, job.readings())


@pytest.mark.parametrize("backend", ["hashmap", "rocksdb"])
def test_savepoints_at_other_parallelisms(cluster, jar, pol, tmp_path, backend):
    job, savepoint = Job(cluster, jar, tmp_path, "shuffled", **{"state.backend.type": backend}), None
    for parallelism in 1, 2:
        job.start(parallelism, savepoint).feed(1500)
        savepoint = cluster.stop(job.id, drain=False)
    before = len(committed(tmp_path / "data"))
    cluster.stop(job.start(1, savepoint).id, drain=True)
    assert len(committed(tmp_path / "data")) > before, "no row waited in the savepoint"
    assert_as_on_one_machine(pol, tmp_path, job.readings())


@pytest.mark.parametrize("unaligned", [False, True])
def test_a_killed_task_manager(cluster, jar, pol, tmp_path, unaligned):
    settings = {
        "execution.checkpointing.unaligned.enabled": str(unaligned),
        "restart-strategy.type": "fixed-delay",
        "restart-strategy.fixed-delay.attempts": "5",
    }
    job = Job(cluster, jar, tmp_path, *["slow"] * unaligned, **settings).start(2)

    def has_checkpoint():
        """An unaligned one counts only if its barrier has overtaken rows."""
        job.feed(3000)
        return cluster.checkpoint(job.id)["persisted_data"] > 0 or not unaligned

    wait_for("a checkpoint", has_checkpoint)
    (tmp_path / "hurry").touch()
    job.feed(3000)
    cluster.kill_task_manager()
    wait_for("the job on the other TaskManager", lambda: cluster.runs_at(job.id, 1))
    job.feed(500)
    assert cluster.ask(f"jobs/{job.id}/checkpoints")["counts"]["restored"] > 0
    cluster.stop(job.id, drain=True)
    assert_as_on_one_machine(pol, tmp_path, job.readings())


def test_the_program_of_the_manual_without_flink(pol, tmp_path):
    (tmp_path / "faults.pol").write_text(manual.block("seed 7"))
    (tmp_path / "Plain.java").write_text(manual.block("class Plain"))
    ran = subprocess.run(["java", "-cp", JAR, "Plain.java"], cwd=tmp_path, capture_output=True, text=True, check=True)
    rows, records = manual.on_one_machine(pol, tmp_path)
    assert ran.stdout.splitlines() == [" ".join(map(str, row)).replace("None", "null") for row in rows]
    assert ran.stderr.count("LogRecord") == len(records)
