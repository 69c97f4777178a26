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
import urllib.error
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
        self.folder, self.port, self.processes, self.task_managers = folder, free_port(), [], []
        hosts = ["jobmanager.rpc.address", "jobmanager.bind-host", "taskmanager.host", "taskmanager.bind-host"]
        settings = {
            **dict.fromkeys([*hosts, "rest.address", "rest.bind-address"], HOST),
            **{f"taskmanager.memory.{part}": size for part, size in MEMORY.items()},
            "taskmanager.cpu.cores": 1,
            "jobmanager.rpc.port": free_port(),
            "rest.port": self.port,
            "io.tmp.dirs": folder,
            "web.tmpdir": folder,
            "web.refresh-interval": "100ms",
            "heartbeat.interval": "1s",
            "heartbeat.timeout": "2min",
            "metrics.fetcher.update-interval": "100ms",
            "execution.checkpointing.dir": (folder / "checkpoints").as_uri(),
            "python.client.executable": sys.executable,
            # A job that loses a TaskManager goes on with the slots that are left.
            "jobmanager.scheduler": "adaptive",
            "jobmanager.adaptive-scheduler.submission.resource-stabilization-timeout": "1s",
            "jobmanager.adaptive-scheduler.executing.cooldown-after-rescaling": "0s",
            "restart-strategy.type": "none",
        }
        (folder / "config.yaml").write_text("".join(f"{name}: {value}\n" for name, value in settings.items()))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        # Each leads a group, which also holds what it started.
        for process in self.processes:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def start(self):
        """Also replaces a TaskManager that was killed."""
        at = ["--configDir", self.folder]
        if not self.processes:
            self.job_manager = self.java("jobmanager", "runtime.entrypoint.StandaloneSessionClusterEntrypoint", *at)
        while len(self.task_managers) < 2:
            name = f"taskmanager-{len(self.processes)}"
            self.task_managers.append(self.java(name, "runtime.taskexecutor.TaskManagerRunner", *at))

        def is_ready():
            running = [self.job_manager, *self.task_managers]
            assert all(process.poll() is None for process in running), f"see the logs in {self.folder}"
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

    def kill_task_manager(self):
        process = self.task_managers.pop()
        process.kill()
        process.wait()

    def flink_run(self, *arguments):
        """Does what `flink run --detached` does, and gives the job's id."""
        client = self.java("client", "client.cli.CliFrontend", "run", "--detached", *arguments)
        status, said = client.wait(), (self.folder / "client.out").read_text()
        assert status == 0, said
        return re.search(r"JobID (\w+)", said)[1]

    def upload(self, jar):
        """Gives the jar's id, by which its job can be run without a JVM for the client."""
        border = b"border-of-the-upload"
        head = b'--%s\r\nContent-Disposition: form-data; name="jarfile"; filename="job.jar"\r\n\r\n' % border
        form = head + jar.read_bytes() + b"\r\n--%s--\r\n" % border
        return Path(self.send("jars/upload", form, f"multipart/form-data; boundary={border.decode()}")["filename"]).name

    def ask(self, path, body=None):
        return self.send(path, None if body is None else json.dumps(body).encode(), "application/json")

    def send(self, path, body, kind):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        request = urllib.request.Request(f"http://{HOST}:{self.port}/{path}", body, {"Content-Type": kind})
        try:
            with direct.open(request, timeout=600) as answer:
                return json.load(answer)
        except urllib.error.HTTPError as error:
            raise OSError(error.read().decode()) from None

    def checkpoint(self, job):
        """Gives its details."""
        number = self.outcome(job, "checkpoints", self.ask(f"jobs/{job}/checkpoints", {}))["checkpointId"]
        return self.ask(f"jobs/{job}/checkpoints/details/{number}")

    def stop(self, job, drain):
        """Gives the savepoint."""
        asked = self.ask(f"jobs/{job}/stop", {"drain": drain, "targetDirectory": (self.folder / "saved").as_uri()})
        savepoint = self.outcome(job, "savepoints", asked)["location"]
        wait_for("the job's end", lambda: self.has_finished(job))
        return savepoint

    def outcome(self, job, kind, asked):
        outcome = wait_for(kind, lambda: self.ask(f"jobs/{job}/{kind}/{asked['request-id']}").get("operation"))
        assert not outcome.get("failure-cause") and not outcome.get("failureCause"), outcome
        return outcome

    def operator(self, job):
        [vertex] = [vertex for vertex in self.ask(f"jobs/{job}")["vertices"] if "Pollute" in vertex["name"]]
        return vertex

    def runs_at(self, job, parallelism):
        if self.has_finished(job) or self.ask(f"jobs/{job}/status")["status"] != "RUNNING":
            return False
        vertices = self.ask(f"jobs/{job}")["vertices"]
        is_running = all(at["tasks"]["RUNNING"] + at["tasks"]["FINISHED"] == at["parallelism"] for at in vertices)
        return is_running and max((vertex["parallelism"] for vertex in vertices), default=0) == parallelism

    def has_finished(self, job):
        state = self.ask(f"jobs/{job}/status")["status"]
        assert state != "FAILED", self.ask(f"jobs/{job}/exceptions")["exceptionHistory"]["entries"][0]["stacktrace"]
        return state == "FINISHED"
