"""What the team soak puts a team through. Each act yields its problems."""

import random
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from tests.soak.team import oracle
from tests.soak.team.claimers import Claimer, Ledger, record
from tests.soak.team.machines import Machine
from tests.soak.team.storm import Storm
from tests.team.conftest import execute
from waypost.errors import Refused

_SCHEMA = "waypost_shop"
_DAYS_AHEAD = (0, 365, -365)
_LEASE_SECONDS = 60  # the shortest that can be set
_LATE_SECONDS = 15  # how long after its lease a task may take to come back
_PATIENCE_SECONDS = 90
_FAULT_SECONDS = 0.25
_IDS = re.compile(r'"(?:id|key)": "([^"]+)"')


class Team:
    def __init__(self, stack, scratch, server, options):
        self._stack, self._scratch, self._server, self._options = stack, scratch, server, options
        self._ledger = Ledger(scratch / "ledger")
        self._url = server.url("hub")
        self._dump = scratch / "hub.dump"
        execute(server.url(), "CREATE DATABASE hub")
        self._machines = []
        self._add_machine().run("team", "create", self._machines[0].proxy.url, "--project", "shop")
        self._join(options.stores - 1)
        if options.sabotage:
            self._sabotage()

    def play(self, acts):
        """Stops at the first act that has problems."""
        for name in (name for name in ACTS if name in acts):
            began = time.monotonic()
            problems = [*ACTS[name](self)]
            print(f"  {name}: {'FAILED' if problems else 'passed'} in {time.monotonic() - began:.0f} s")
            if problems:
                return problems
        return []

    def calm(self):
        yield from self._race("calm", self._create("calm", self._options.tasks))
        yield from self._check()

    def storm(self):
        tasks = self._create("storm", self._options.tasks)
        self._back_up()
        yield from self._race("storm", tasks, is_stormy=True)
        yield from self._check()

    def restore(self):
        """The hub goes back to a dump from before the storm, just as a race begins."""
        self._back_up()
        tasks = self._create("restore", max(self._options.tasks // 10, 10))
        had = len(self._hub_journal())
        execute(self._server.url(), "CREATE DATABASE restored")
        self._postgres("pg_restore", "--dbname", self._server.url("restored"), self._dump)
        left = len(self._hub_journal("restored"))
        print(f"The hub goes back from {had:,} events to {left:,}")
        with self._machines[0].agent("keeper") as keeper:
            kept = keeper("claim", keeper("create", "Held across the restore"))
            record(self._ledger.path, "holds", "keeper", kept)
            execute(self._server.url(), "DROP DATABASE hub WITH (FORCE)")
            execute(self._server.url(), "ALTER DATABASE restored RENAME TO hub")
            yield from self._race("restore", tasks)
            holder = f"SELECT holder FROM {_SCHEMA}.claims WHERE task = %s"
            if not _comes_true(lambda: execute(self._url, holder, kept) == [("keeper",)], 0.1):
                yield "The restored hub was not given back a claim that still stands"
            if (closed := keeper("close", kept)) != kept:
                yield f"A claim did not outlast the restore: {closed}"
        yield from self._check()

    def death(self):
        """A machine is killed right after a close, with another task in hand."""
        (doomed,) = self._join(1, days_ahead=365)
        doomed.run("config", "set", "lease_minutes", _LEASE_SECONDS // 60)
        with doomed.agent("amber") as amber:
            task = amber("create", "Left behind", labels=["orphan"])
            last = amber("claim", amber("create", "Last words"))
            began = time.monotonic()
            amber("claim", task)
            amber("checkpoint", task, next="Pick up at the tax rules")
            amber("close", last, reason="amber")
            assert not amber.warnings, amber.warnings
            doomed.kill_relay()
            doomed.proxy.refuse()
        died = time.monotonic()
        record(self._ledger.path, "closed", "amber", last)
        elsewhere = self._machines[:-1][:3][-1]
        with elsewhere.agent("amber") as heir:  # the same name must not be the same holder
            if not isinstance(closed := heir("close", task), Exception):
                yield f"A namesake on another machine closed {closed}"
            if not _comes_true(lambda: heir("claim_next", labels=["orphan"]) == task, 0.5):
                yield "A killed machine's task never came back"
                return
            now = time.monotonic()
            print(
                f"A killed machine's task was claimed after {now - died:.0f} s of a {_LEASE_SECONDS} s lease"
            )
            if not began + _LEASE_SECONDS - 1 <= now <= died + _LEASE_SECONDS + _LATE_SECONDS:
                yield f"A killed machine's task came back after {now - died:.0f} s"
            if "Pick up at the tax rules" not in heir("prime"):
                yield "A killed machine's task came without its checkpoint"
            yield from oracle.lost(self._ledger.catch_up(), elsewhere.name, elsewhere.folder)
            doomed.proxy.mend()
            with doomed.agent("amber") as ghost:
                if not isinstance(late := ghost("close", task, reason="Late words"), Refused):
                    yield f"The old holder's late close was not refused: {late} {ghost.warnings}"
            yield from self._settle()
            if not any("Late words" in line for line in self._hub_journal()):
                yield "The text of the late close was not kept"
            if (closed := heir("close", task, reason="heir")) != task:
                yield f"The new holder could not close its task: {closed}"
            record(self._ledger.path, "closed", "heir", task)
        yield from self._check()

    def retention(self):
        """It comes last, since the hub's journal is then shorter than the stores'."""
        first = self._machines[0]
        with first.agent("planner") as planner:
            done = planner("claim", planner("create", "Choose a currency"))
            planner("note", done, "Thinking aloud")
            planner("decide", "Keep cents", why="Floats drift", task=done)
            planner("remember", "Prices include VAT")
            waiting = planner("create", "Show prices", deps=[done])
            planner("checkpoint", planner("create", "Print them", deps=[waiting]), next="Still needed")
            planner("close", done)
        yield from self._settle()
        had = len(self._hub_journal())
        execute(self._url, f"UPDATE {_SCHEMA}.events SET received = received - interval '100 days'")
        first.run("team", "retention", 90)
        (fresh,) = self._join(1)
        _on_each(self._machines, lambda machine: machine.run("sync"))
        kept = "\n".join(lines := self._hub_journal())
        print(f"Retention left {len(lines):,} of {had:,} events")
        if "Thinking aloud" in kept or "Still needed" not in kept:
            yield "Retention did not drop the history of finished work, and only that"
        if len(oracle.journal(first.folder)) != had:
            yield "Retention changed a store's journal"
        yield from oracle.tasks_differ({first.name: first.folder, fresh.name: fresh.folder})
        for listing in ("ready", "decisions", "memories"):
            old, new = (_IDS.findall(machine.run(listing, "--json")) for machine in (first, fresh))
            if not old or old != new:
                yield f"After retention, a fresh clone's `{listing}` has {new} for {old}"

    def _add_machine(self, days_ahead=None):
        number = len(self._machines)
        days = _DAYS_AHEAD[number % len(_DAYS_AHEAD)] if days_ahead is None else days_ahead
        machine = self._stack.enter_context(Machine(f"machine{number}", self._scratch, self._url, days))
        self._machines.append(machine)
        return machine

    def _join(self, count, days_ahead=None):
        new = [self._add_machine(days_ahead) for _ in range(count)]
        _on_each(new, lambda machine: machine.run("team", "join", machine.proxy.url))
        return new

    def _sabotage(self):
        """The hub stops looking at who holds a task."""
        ((source,),) = execute(self._url, f"SELECT pg_get_functiondef('{_SCHEMA}.claim'::regproc)")
        broken = source.replace("IF standing IS NOT NULL", "IF false")
        assert broken != source, "The hub's claim has changed, so the sabotage must change too."
        execute(self._url, broken)

    def _back_up(self):
        if not self._dump.exists():
            self._postgres("pg_dump", "--format=custom", "--file", self._dump, self._url)

    def _postgres(self, program, *arguments):
        subprocess.run([self._server.programs / program, *arguments], check=True)

    def _create(self, label, count):
        def create(machine):
            with machine.agent("planner") as planner:
                numbers = range(self._machines.index(machine), count, len(self._machines))
                return [planner("create", f"Job {number}", labels=[label]) for number in numbers]

        tasks = {task for made in _on_each(self._machines, create) for task in made}
        for task in tasks:
            record(self._ledger.path, "created", "planner", task)
        return tasks

    def _race(self, label, tasks, is_stormy=False):
        ledger, machines, began = self._ledger, self._machines, time.monotonic()
        before = {what: len(told) for what, told in ledger.catch_up().told.items()}
        with ExitStack() as stack:
            claimers = []
            for number in range(self._options.agents):  # the names repeat on each machine
                turn, place = divmod(number, len(machines))
                claimers.append(Claimer(f"agent{turn}", machines[place], label, ledger))
                stack.callback(claimers[-1].kill)
            storm = Storm(self._server, machines, claimers, random.Random(self._options.seed))
            stack.callback(storm.end)
            left, moved = tasks, time.monotonic()
            while left and time.monotonic() - moved < _PATIENCE_SECONDS and not ledger.told["failed"]:
                time.sleep(_FAULT_SECONDS)
                # A grant whose answer was lost is given back only after a spell of calm.
                if is_stormy and len(left) > len(tasks) // 50 and time.monotonic() - moved < 5:
                    storm.strike()
                else:
                    storm.end()
                closed = oracle.query(machines[0].folder, "SELECT id FROM tasks WHERE status = 'closed'")
                if (still := tasks - {task for (task,) in closed}) != left:
                    left, moved = still, time.monotonic()
                if next(oracle.two_holders(ledger.catch_up(), ()), None):
                    return  # the checks after the act report it
            while is_stormy and not storm.has_dealt_each:
                storm.strike()
        told = {what: all[before.get(what, 0) :] for what, all in ledger.catch_up().told.items()}
        winners = {who.split()[-1] for who, _ in told.get("holds", ())}
        print(
            f"{len(claimers)} agents closed {len(tasks - left):,} tasks on {len(winners)} of {len(machines)} "
            f"stores in {time.monotonic() - began:.0f} s; {len(told.get('beaten', ())):,} claims lost, "
            f"and {len(told.get('unreachable', ())):,} found no hub"
        )
        if is_stormy:
            print("Faults:", ", ".join(f"{count} {name}" for name, count in sorted(storm.dealt.items())))
        if left:
            yield f"{len(left):,} tasks were never closed, such as {min(left)}"

    def _hub_journal(self, database="hub"):
        lines = f"SELECT line FROM {_SCHEMA}.events WHERE line IS NOT NULL"
        return {line for (line,) in execute(self._server.url(database), lines)}

    def _journals(self):
        return {"the hub": self._hub_journal()} | {m.name: oracle.journal(m.folder) for m in self._machines}

    def _settle(self):
        """An everyday command starts a relay that was killed last. Nothing else is done by hand."""

        def agree():
            _on_each(self._machines, lambda machine: machine.has_relay or machine.run("ready"))
            return not next(oracle.unequal(self._journals()), None)

        if not _comes_true(agree, 0.3):
            yield from oracle.unequal(self._journals())

    def _check(self):
        ledger = self._ledger.catch_up()
        yield from (f"{who} met an error: {error}" for who, error in ledger.told["failed"])
        yield from self._settle()
        yield from oracle.two_holders(ledger, set().union(*self._journals().values()))
        print(f"The hub has {len(self._hub_journal()):,} events")
        yield from oracle.tasks_differ({machine.name: machine.folder for machine in self._machines})
        for machine in self._machines:
            yield from oracle.lost(ledger, machine.name, machine.folder)
            if (seen := machine.days_ahead_seen()) != {machine.days_ahead}:
                yield f"The clocks of {machine.name} were {seen} days ahead, not {machine.days_ahead}"


ACTS = {act.__name__: act for act in (Team.calm, Team.storm, Team.restore, Team.death, Team.retention)}


def _on_each(machines, function):
    with ThreadPoolExecutor(8) as pool:
        return list(pool.map(function, machines))


def _comes_true(condition, pause):
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(pause)
    return True
