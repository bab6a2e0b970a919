"""The agents, each a long-lived process on the Python API, and the ledger of what they were told."""

import json
import multiprocessing
import os
import random
import re
import time
import traceback
from collections import defaultdict
from itertools import count
from multiprocessing import forkserver

from waypost.api import Agent
from waypost.errors import Refused, WaypostError

_LOST_THE_RACE = re.compile(r"is claimed by|is closed|already claimed|Others keep claiming")
_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.1, 2

# Forked from a process that has loaded Waypost, and has none of the proxies' threads.
processes = multiprocessing.get_context("forkserver")


def prepare():
    """Call it in the project's folder. The clock comes first, since Waypost binds `time.time` as it loads."""
    modules = ("clock.sitecustomize", "acts")
    processes.set_forkserver_preload([f"{__package__}.{name}" for name in modules])
    forkserver.ensure_running()


class Ledger:
    """A file that every agent appends to. `told[what]` lists who was told so, and of what."""

    def __init__(self, path):
        self.path = path
        self.told = defaultdict(list)
        self._read = 0
        path.touch()

    def catch_up(self):
        with self.path.open("rb") as file:
            file.seek(self._read)
            for line in file:
                if line.endswith(b"\n"):
                    self._read += len(line)
                    what, who, subject = json.loads(line)
                    self.told[what].append((who, subject))
        return self

    def subjects(self, what):
        return {subject for _, subject in self.told[what]}


def record(path, what, who, subject):
    with open(path, "ab", buffering=0) as file:  # one write, which a kill cannot cut in two
        file.write(json.dumps([what, who, subject]).encode() + b"\n")


def move_in(environ):
    """Make this process one of a machine's."""
    os.environ.clear()
    os.environ.update(environ)


class Remote:
    """An `Agent` in a process on its machine, whose methods are called from here."""

    def __init__(self, name, repo, environ):
        self._pipe, theirs = processes.Pipe()
        self._process = processes.Process(target=_obey, args=(name, repo, environ, theirs), daemon=True)
        self._process.start()
        theirs.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.join()

    def __call__(self, method, *arguments, **options):
        """What the method returned, a record as its id, or else the `WaypostError` that it raised."""
        self._pipe.send((method, arguments, options))
        result, self.warnings = self._pipe.recv()
        return result


def _obey(name, repo, environ, pipe):
    move_in(environ)
    agent = Agent(name, repo)
    while True:
        method, arguments, options = pipe.recv()
        try:
            result = getattr(agent, method)(*arguments, **options)
        except WaypostError as error:
            result = (Refused if isinstance(error, Refused) else WaypostError)(str(error))
        pipe.send((getattr(result, "id", result), list(map(str, agent.warnings))))


class Claimer:
    """Claims, notes and closes the tasks with a label. Nobody lets go, so none may be granted twice."""

    def __init__(self, name, machine, label, ledger):
        self._arguments = name, machine.repo, machine.environ, label, ledger.path
        self._start()

    def _start(self):
        self._process = processes.Process(target=_work, args=self._arguments, daemon=True)
        self._process.start()

    def kill(self):
        self._process.kill()
        self._process.join()

    def kill_and_replace(self):
        self.kill()
        self._start()


def _work(name, repo, environ, label, ledger):
    move_in(environ)
    who, parent = f"{name} on {environ['WAYPOST_MACHINE']}", multiprocessing.parent_process()
    agent = Agent(name, repo)
    misses = 0
    for number in count():
        if not parent.is_alive():
            return
        time.sleep(min(misses * _PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS))
        misses += 1
        try:
            # After a kill it carries on with what it holds, as an agent does after `prime`.
            held = agent.heartbeat()
            if task := held[0] if held else _claim(agent, label):
                record(ledger, "holds", who, task.id)
                agent.note(task.id, text := f"{who}: note {os.getpid()}.{number}")
                record(ledger, "noted", who, text)
                agent.close(task.id, reason=who)
                record(ledger, "closed", who, task.id)
                misses = 0
        except _Beaten as refusal:
            record(ledger, "beaten", who, str(refusal))
        except _NoHub as error:
            record(ledger, "unreachable", who, str(error))
        except Exception:
            record(ledger, "failed", who, traceback.format_exc(limit=-3))


class _NoHub(Exception):
    pass


class _Beaten(Exception):
    pass


def _claim(agent, label):
    """Both ways send everyone after the same task."""
    try:
        if random.random() < 0.7:
            return agent.claim_next(labels=[label])
        ready = agent.ready(labels=[label], limit=1).items
        return agent.claim(ready[0].id) if ready else None
    except Refused as refusal:
        if _LOST_THE_RACE.search(str(refusal)):
            raise _Beaten(refusal) from None
        if "needs the team's hub" in str(refusal):
            raise _NoHub(refusal) from None
        raise
