"""What every tool stands on: the project's open store, the caller of this call, and its reply."""

import os
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from waypost.errors import NoStore, Refused, WaypostError
from waypost.hints import Wording
from waypost.operations import hooks, supervision
from waypost.operations.briefing import Briefed, prime
from waypost.render import paint, replies
from waypost.render.layout import lines
from waypost.session import Arrival, BaseDoor, Clock, Receipt, Session
from waypost.system.gitdir import as_text, find_worktree, on_disk

_DATABASE = "waypost.db"
_MOST_CHARACTERS = 30_000  # hosts cut or refuse a much longer reply
_END_OF_AN_ERROR = 2_000
_READ_ALL = "limit=0 shows all."
_READ_BACK = "Only this reply is cut, not what the call did. To read a record whole, call show with limit=0."


class Answer(NamedTuple):
    """Give the receipt to `Door.heard` once the text is on its way."""

    text: str
    receipt: Receipt | None
    briefs: bool = False


class Door(BaseDoor):
    """One call of a tool. Each tool gets it as its first argument."""

    def __init__(self, session: Session, *, may_brief: bool = False) -> None:
        super().__init__()
        self._may_brief = may_brief
        self.session = session
        self.wording = session.wording

    def allow_secrets(self) -> None:
        self.session = self.session.allowing_secrets()

    def remark(self, *remarks: str) -> None:
        """Add lines that follow the reply, however much of it is cut."""
        self._warnings += remarks

    def answer(self, said: str | Briefed, limit: int | None = None, *, wrote: bool = False) -> Answer:
        """What a tool said, cut unless its `limit` was 0, then the caller's warnings and news in full.

        A briefing has a budget of its own, and already holds the news. A session that nothing has briefed
        gets one after its first reply.
        """
        if isinstance(said, Briefed):
            text = said.briefing.text
            unsaid = (warning for warning in self._warnings if warning not in text)
            return Answer(paint.finish(lines(text, *unsaid)), said.receipt, briefs=True)
        said = paint.finish(said)
        if limit != 0 and len(said) > _MOST_CHARACTERS:
            count = f"Showing {_MOST_CHARACTERS:,} of {len(said):,} characters."
            said = f"{said[:_MOST_CHARACTERS]}\n{count} {_READ_BACK if wrote else _READ_ALL}"
        if first := self._first_briefing():
            text = lines(said, *self._warnings) + f"\n\n{first.briefing.text}"
            return Answer(paint.finish(text), first.receipt, briefs=True)
        delivery = self._news()
        text = paint.finish(lines(said, *self._warnings, replies.news(delivery.items)))
        return Answer(text, delivery.receipt if delivery.items else None)

    def _first_briefing(self) -> Briefed | None:
        with suppress(WaypostError):  # the call is done and must say so; the next one tries again
            if self._may_brief and self.session.run(hooks.was_never_briefed):
                return self.session.run(prime)
        return None

    def heard(self, receipt: Receipt) -> None:
        self.session.heard(receipt)


def failure(message: str) -> str:
    """An error as a reply. A long one loses its middle, since the fix comes last."""
    text = paint.finish(message)
    if (over := len(text) - _MOST_CHARACTERS) <= 0:
        return text
    start, end = text[: _MOST_CHARACTERS - _END_OF_AN_ERROR], text[-_END_OF_AN_ERROR:]
    return f"{start}\n… [{over:,} characters left out]\n{end}"


class Project:
    """The store that serves one directory, kept open between calls. Use it from one thread."""

    def __init__(
        self,
        cwd: str | None = None,
        name: str | None = None,
        environ: Mapping[str, str] = os.environ,
        clock: Clock = time.time,
    ) -> None:
        self._cwd = cwd
        self._name = name
        self._environ = environ
        self._clock = clock
        self._started = clock()
        self._key = f"mcp-{os.urandom(8).hex()}"
        self._briefed: set[str] = set()
        self._session: Session | None = None
        self._file: tuple[int, int] | None = None
        self._worktrees: dict[str, str | None] = {}
        self._worktrees_as_of: int | None = None

    def door(self, name: str | None, arrival: Arrival, wording: Wording) -> Door:
        """The door for one call, by the agent that the name or the host's session says is calling."""
        own = self._open()
        session = own.for_caller(name or self._name, arrival._replace(server=self._key), self._environ)
        worktree = None if session.caller.anonymous else self._worktree_of(own, session.caller.name)
        if worktree and os.path.isdir(worktree := on_disk(worktree)):
            session.cwd = worktree
        session.wording = wording
        is_named = name or self._name or self._environ.get("WAYPOST_AGENT")
        return Door(session, may_brief=not is_named and session.caller.name not in self._briefed)

    def delivered(self, door: Door, answer: Answer) -> None:
        """The answer is on its way to the model."""
        if answer.briefs:
            self._briefed.add(door.session.caller.name)
        if answer.receipt is not None:
            door.heard(answer.receipt)

    @property
    def is_open(self) -> bool:
        """Whether a store has been found. Any thread may ask."""
        return self._session is not None

    def is_nowhere(self) -> bool:
        """Whether the server stands outside any project, and was not told of a store."""
        if self.is_open or self._environ.get("WAYPOST_DIR"):
            return False
        try:
            self._open(may_join=False)
        except NoStore:
            return find_worktree(self._cwd or os.getcwd()) is None
        except WaypostError:
            pass  # the call itself says what is wrong with the store
        return False

    def move_to(self, folders: Sequence[str]) -> None:
        """Serve the one store that these folders have, if any. Several are refused."""
        found: dict[str, str] = {}
        for folder in folders:
            with suppress(NoStore), Session.open(folder, None, self._clock, {}) as session:
                found.setdefault(os.path.realpath(session.folder), folder)
        if len(found) > 1:
            raise Refused(
                f"Several open folders have a Waypost store: {', '.join(map(as_text, found))}. "
                "Start the server in one project, or set WAYPOST_DIR to one of these in its settings."
            )
        self._cwd = next(iter(found.values()), self._cwd)

    def close(self) -> None:
        if self._session:
            self._session.close()
        self._session = self._worktrees_as_of = None

    def _open(self, *, may_join: bool = True) -> Session:
        """The server's own session. It is no agent's, so it takes no name and renews no lease."""
        # An open connection would go on writing to a file that was deleted or replaced.
        if self._session is None or self._file is None or _file_of(self._session) != self._file:
            self.close()
            names = ("WAYPOST_DIR", *(("WAYPOST_TEAM_URL", "WAYPOST_TEAM_PROJECT") if may_join else ()))
            place = {name: self._environ.get(name, "") for name in names}
            self._session = Session.open(self._cwd, None, self._clock, place)
            self._cwd, self._file = self._session.cwd, _file_of(self._session)
        return self._session

    def _worktree_of(self, own: Session, name: str) -> str | None:
        """Where the agent's hooks, or its shell since this server started, last saw it."""
        if (version := own.data_version()) != self._worktrees_as_of:
            self._worktrees, self._worktrees_as_of = {}, version
        if name not in self._worktrees:
            seen = (
                agent.worktree
                for agent in own.run(supervision.agents, name=name)
                if (agent.hooked and agent.state != "lapsed") or agent.last_seen.timestamp() >= self._started
            )
            self._worktrees[name] = next(seen, None)
        return self._worktrees[name]


def _file_of(session: Session) -> tuple[int, int] | None:
    try:
        found = os.stat(session.folder / _DATABASE)
    except OSError:
        return None
    return found.st_dev, found.st_ino
