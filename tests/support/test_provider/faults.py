"""Logging each operation, and misbehaving around it as the cloud's rules say."""

import os
import sys
import threading
import time
from contextlib import contextmanager


class Refusal(Exception):
    """Becomes an error diagnostic, which may blame an attribute."""

    def __init__(self, summary, *path):
        super().__init__(summary)
        self.path = path


class Faults:
    def __init__(self, cloud):
        self.cloud = cloud
        self.stopping = threading.Event()
        self.current = threading.local()  # `.rule` is for the call that this thread serves

    @contextmanager
    def operation(self, op, name=None, **details):
        """Gives the rule's action, for those that only the operation itself can carry out."""
        self.cloud.record(op, name=name, **details)
        rule = self.current.rule = self.cloud.take_fault(op, name)
        action = rule.get("do", "")
        self._act(action, rule)
        yield action
        if action.endswith("_after"):
            self._act(action.removesuffix("_after"), rule)

    def _act(self, action, rule):
        if action == "fail":
            raise Refusal(f"Injected failure in {rule['on']}", *rule.get("path", ()))
        if action == "crash":
            print(rule.get("text", f"panic: injected crash in {rule['on']}"), file=sys.stderr, flush=True)
            os._exit(2)
        if action == "print":
            for stream in (sys.stdout, sys.stderr) if rule["on"] != "start" else (sys.stderr,):
                print(rule["text"], file=stream, flush=True)
        if action == "delay":
            time.sleep(rule["seconds"])
        if action in ("hang", "freeze"):
            self._hang(rule, heed_stop=action == "hang")

    def _hang(self, rule, heed_stop):
        self.cloud.record("hanging", on=rule["on"])
        while self.cloud.has_fault(rule):
            if heed_stop and self.stopping.is_set():
                if rule["do"] == "hang":
                    raise Refusal(f"Stopped during {rule['on']}")
                return
            time.sleep(0.02)
