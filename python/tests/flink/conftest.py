from importlib.util import find_spec

import pytest

# PyFlink needs older libraries than the other tests, so `.ci/flink` runs these in an environment of their own.
collect_ignore_glob = [] if find_spec("pyflink") else ["*"]


@pytest.fixture(autouse=True)
def workers_in_processes(monkeypatch):
    # Workers in this process would leave threads behind, which fail during later tests.
    monkeypatch.setenv("_python_worker_execution_mode", "process")
