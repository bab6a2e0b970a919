"""A wall clock that is SOAK_CLOCK_AHEAD seconds wrong, and with it the times of files.

Python runs this as it starts on a machine of the team soak, so relays get it too.
"""

import os
import time

_true_ns, _true_stat = time.time_ns, os.stat


def _ahead():
    return int(os.environ.get("SOAK_CLOCK_AHEAD", 0))


def _stat(path, **options):
    found = _true_stat(path, **options)
    if str(path).endswith(".py"):  # or an agent forked with another clock would think Waypost reinstalled
        return found
    fields, more = found.__reduce__()[1]
    more["st_mtime"] += _ahead()
    more["st_mtime_ns"] += _ahead() * 10**9
    return os.stat_result(fields, more)


time.time_ns = lambda: _true_ns() + _ahead() * 10**9
time.time = lambda: time.time_ns() / 1e9
os.stat = _stat
