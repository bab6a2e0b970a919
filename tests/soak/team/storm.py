"""The faults of the team soak, dealt from a shuffled pack so that even a short run meets each."""

import time
from collections import Counter
from functools import partial


class Storm:
    def __init__(self, server, machines, claimers, random):
        self.dealt = Counter()
        self._server, self._machines, self._claimers, self._random = server, machines, claimers, random
        self._pack = []
        self._mending = []  # when, and how
        self._faults = {
            "killed claimers": (self._kill_claimer, 6),
            "killed relays": (self._kill_relay, 3),
            "server restarts": (self._restart_server, 1),
            "cuts": (self._cut, 2),
            "outages": (self._refuse, 2),
            "stalls": (self._stall, 2),
            "lost answers": (self._lose_answers, 3),
            "delays": (self._delay, 3),
        }

    @property
    def has_dealt_each(self):
        return self.dealt.keys() == self._faults.keys()

    def strike(self):
        self._mend(time.monotonic())
        if not self._pack:
            self._pack = [name for name, (_, copies) in self._faults.items() for _ in range(copies)]
            self._random.shuffle(self._pack)
        name = self._pack.pop()
        if self._faults[name][0](self._random.choice(self._machines)) is not False:
            self.dealt[name] += 1

    def end(self):
        self._mend(float("inf"))

    def _mend(self, now):
        for when, mend in self._mending:
            if when <= now:
                mend()
        self._mending = [(when, mend) for when, mend in self._mending if when > now]

    def _within(self, seconds, mend):
        self._mending.append((time.monotonic() + self._random.uniform(0, seconds), mend))

    def _kill_claimer(self, _machine):
        self._random.choice(self._claimers).kill_and_replace()

    def _kill_relay(self, machine):
        return machine.kill_relay()

    def _restart_server(self, _machine):
        self._server.stop(crash=self.dealt["server restarts"] % 2 == 0)
        self._server.start()

    def _cut(self, machine):
        machine.proxy.cut()

    def _refuse(self, machine):
        machine.proxy.refuse()
        self._within(3, machine.proxy.mend)

    def _stall(self, machine):
        machine.proxy.stall()
        self._within(12, machine.proxy.mend)  # some outlast every patience

    def _lose_answers(self, machine):
        """The hub acts on a request, and the relay never learns what came of it."""
        machine.proxy.stall(answers_only=True)
        self._within(1, lambda: (machine.proxy.cut(), machine.proxy.mend()))

    def _delay(self, machine):
        machine.proxy.delay = self._random.uniform(0.02, 0.3)
        self._within(4, partial(setattr, machine.proxy, "delay", 0))
