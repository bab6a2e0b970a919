"""The sleep of an idle Claude Code session's hook. It may last days, so it loads neither Peewee nor Click."""

import os
from collections.abc import Callable
from contextlib import closing

from waypost.db import leases, location, unheard
from waypost.system import doorbell

# All that a wake-up says. The message itself comes from the prompt hook, as news.
WAKE_UP = "Waypost: the person has sent you a message. It is in the Waypost news. Act on it and go on."


def until_woken(cwd: str, session_id: str, host: int, on_news: Callable[[], object]) -> bool:
    """Sleep until the agent is woken, or else until the `host` process ends or its next turn does.

    `on_news` is called first if news came before there was anyone to wake.
    """
    folder, exists = location.find(cwd, os.environ.get("WAYPOST_DIR"))
    if not exists:
        return False
    with doorbell.installed(folder, host) as bell:
        if not (connection := location.connect_bare(folder)):
            return False

        def sql(statement: str, *parameters: object) -> location.Cursor:
            return connection.execute(statement, parameters)

        with closing(connection):
            if not unheard.may_wake(sql):
                return False
            has_news = unheard.has_news(sql, leases.session_agent(sql, session_id) or "")
        if has_news:
            on_news()
        return doorbell.sleep(bell, host)
