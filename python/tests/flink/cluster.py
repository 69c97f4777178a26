"""A Flink cluster on loopback: a JobManager and two TaskManagers of one slot, each a small JVM of its own."""

import contextlib
import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import pyflink

HOME = Path(pyflink.__file__).parent
HOST = "127.0.0.1"
# PyFlink's CSV format works only if its jar is loaded together with Flink's own.
CLASSES = f"{HOME}/lib/*:{next(HOME.glob('opt/flink-python-*.jar'))}"
# None of these JVMs lives long enough for the optimising compiler to pay off.
JAVA = ["java", "-Xmx384m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Djava.net.preferIPv4Stack=true"]
JAVA += re.findall(r"--add-\S+", (HOME / "conf/config.yaml").read_text())

# Flink's scripts would start several more JVMs to work these out.
MEMORY = {
    "framework.heap.size": "128m",
    "framework.off-heap.size": "128m",
    "task.heap.size": "256m",
    "task.off-heap.size": "0m",
    "managed.size": "1g",
    "network.min": "32m",
    "network.max": "32m",
    "jvm-metaspace.size": "256m",
    "jvm-overhead.min": "192m",
    "jvm-overhead.max": "192m",
}


def free_port():
    with socket.create_server((HOST, 0)) as server:
        return server.getsockname()[1]


def wait_for(what, condition, seconds=600):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.25)
    return result


class Cluster:
    def __init__(self, folder):
        self.folder, self.port, self.processes = folder, free_port(), []
        hosts = ["jobmanager.rpc.address", "jobmanager.bind-host", "taskmanager.host", "taskmanager.bind-host"]
        settings = {
            **dict.fromkeys([*hosts, "rest.address", "rest.bind-address"], HOST),
            **{f"taskmanager.memory.{part}": size for part, size in MEMORY.items()},
            "taskmanager.cpu.cores": 1,
            "jobmanager.rpc.port": free_port(),
            "rest.port": self.port,
            "io.tmp.dirs": folder,
            "web.tmpdir": folder,
            "heartbeat.interval": "1s",
            "heartbeat.timeout": "2min",
            "python.executable": sys.executable,
            "python.client.executable": sys.executable,
            # A job that loses a TaskManager goes on with the slots that are left.
            "jobmanager.scheduler": "adaptive",
            "jobmanager.adaptive-scheduler.submission.resource-stabilization-timeout": "3s",
        }
        (folder / "config.yaml").write_text("".join(f"{name}: {value}\n" for name, value in settings.items()))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        # Each leads a group, which also holds the Python workers that it started.
        for process in self.processes:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def start(self):
        at = ["--configDir", self.folder]
        self.java("jobmanager", "runtime.entrypoint.StandaloneSessionClusterEntrypoint", *at)
        self.task_managers = [self.java(f"taskmanager-{n}", "runtime.taskexecutor.TaskManagerRunner", *at) for n in "12"]

        def is_ready():
            assert all(process.poll() is None for process in self.processes), f"see the logs in {self.folder}"
            with contextlib.suppress(OSError):
                return self.ask("overview")["slots-available"] == 2

        wait_for("two TaskManagers", is_ready)

    def java(self, name, main_class, *arguments):
        logging = [f"-Dlog.file={self.folder / name}.log", f"-Dlog4j.configurationFile={HOME}/conf/log4j.properties"]
        command = [*JAVA, *logging, "-cp", CLASSES, f"org.apache.flink.{main_class}", *arguments]
        places = {"FLINK_HOME": HOME, "FLINK_OPT_DIR": HOME / "opt", "FLINK_CONF_DIR": self.folder}
        with (self.folder / f"{name}.out").open("w") as out:
            process = subprocess.Popen(
                command, env=os.environ | places, cwd=self.folder, stdout=out, stderr=out, start_new_session=True
            )
        self.processes.append(process)
        return process

    def submit(self, script, *arguments):
        """Does what `flink run --detached --python` does, and gives the job's id."""
        client = self.java("client", "client.cli.CliFrontend", "run", "--detached", "--python", script, *arguments)
        status, said = client.wait(), (self.folder / "client.out").read_text()
        assert status == 0, said
        return re.search(r"JobID (\w+)", said)[1]

    def ask(self, path):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://{HOST}:{self.port}/{path}", timeout=60) as answer:
            return json.load(answer)

    def has_finished(self, job):
        state = self.ask(f"jobs/{job}/status")["status"]
        assert state != "FAILED", self.ask(f"jobs/{job}/exceptions")["exceptionHistory"]["entries"][0]["stacktrace"]
        return state == "FINISHED"

    def parallelism(self, job):
        return max(vertex["parallelism"] for vertex in self.ask(f"jobs/{job}")["vertices"])
