"""The relay's process: `python -m waypost.operations.relaying FOLDER`. Only doors start it."""

import gc
import os
import signal
import sys
import threading
import time
from contextlib import suppress

from waypost.team import starting


def main(folder: str) -> None:
    """Be the store's relay, unless it has one that is well."""
    # Before the slow imports: our starter's own parent may be waiting for a pipe that we inherited.
    os.closerange(starting.STARTING_DESCRIPTOR + 1, min(os.sysconf("SC_OPEN_MAX"), 1 << 20))
    os.chdir("/")
    gc.disable()  # importing makes no garbage, and a claim may be waiting
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    from waypost.errors import WaypostError
    from waypost.team import link

    try:
        _serve(folder)
    except WaypostError as error:
        if not starting.is_running(folder):
            link.put(os.path.join(folder, link.STATUS), {"problem": error.cause})


def _serve(folder: str) -> None:
    from waypost.callers import whereabouts
    from waypost.db import membership, schema
    from waypost.db.call import Call, Caller
    from waypost.errors import WaypostError
    from waypost.operations import waking
    from waypost.team.relay import Relay

    gc.freeze()
    gc.enable()
    if not (joined := membership.read(folder)):
        return
    store, arrived = schema.open_store(folder), threading.Event()

    def wake() -> None:  # on a thread, since waking Codex runs a program
        while arrived.wait():
            arrived.clear()
            with suppress(WaypostError, OSError):
                waking.wake_due(Call(store, Caller("waypost"), folder, time.time))

    def is_needed() -> bool:  # an idle agent can only be woken by a relay that is there
        with store.reading():
            return whereabouts.is_any_running(store)

    relay = Relay(store, joined, arrived.set, is_needed)
    if relay.take_office():
        os.close(starting.STARTING_DESCRIPTOR)
        arrived.set()  # the last relay may have died between receiving and waking
        threading.Thread(target=wake, daemon=True).start()
        relay.run()


if __name__ == "__main__":
    main(sys.argv[1])
