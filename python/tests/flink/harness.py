"""Calls the operators as Flink does, with a dict for its keyed state."""

import pickle
from types import SimpleNamespace

import polc
from polc import _polc
from polc._options import options
from polc.flink._fields import KINDS, Field
from polc.flink._operators import END, EachPart, EachTuple, KeyOf
from polc.flink._task import Job
from pyflink.common import Row


def job(scenario, fields, *, seed=None, params=None, ids=False, divide=True):
    scenario = polc.Scenario(scenario) if isinstance(scenario, str) else scenario
    fields = [Field(name, kind, KINDS[kind].arrow if kind in KINDS else None) for name, kind in fields.items()]
    return Job(_polc.Worker.files(scenario._parsed), fields, options(seed, params), ids, divide)


class Harness:
    def __init__(self, job, checkpoint=None):
        job = pickle.loads(pickle.dumps(job))
        self.state, self.timers = pickle.loads(checkpoint) if checkpoint else ({}, set())
        self.rows, self.log = [], []
        self.selector = KeyOf(job)
        self.operator = EachTuple(job) if job.worker().parts == "tuples" else EachPart(job)
        state = SimpleNamespace(
            value=lambda: self.state.get(self.key), update=lambda value: self.state.update({self.key: value})
        )
        for function in self.selector, self.operator:
            function.open(SimpleNamespace(get_state=lambda _: state))

    def push(self, rows):
        for values in rows:
            row = values if isinstance(values, Row) else Row(*values)
            self.key = self.selector.get_key(row)
            self.collect(self.operator.process_element(row, self))
        return self

    def end(self):
        for key in sorted(self.timers):
            self.key = key
            self.collect(self.operator.on_timer(END, self))
        self.timers.clear()
        return self

    def checkpoint(self):
        return pickle.dumps((self.state, self.timers))

    def collect(self, output):
        self.log += [tuple(item[1]) for item in output if isinstance(item, tuple)]
        self.rows += [list(item) for item in output if isinstance(item, Row)]

    def get_current_key(self):
        return self.key

    def timer_service(self):
        return SimpleNamespace(register_event_time_timer=lambda at: at == END and self.timers.add(self.key))
