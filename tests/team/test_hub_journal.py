from waypost.db.events import Event
from waypost.db.hub.connection import Agent, Asked, connect, create, projects


def test_smoke(hub_url):
    line = Event(
        1, "a", "b", 1, "o", "x", "agent", "task", "r", "add", None, {"title": "a\0%s'"}, {}
    ).encode()
    with create(hub_url, "shop") as hub, connect(hub_url) as other:
        assert not other.wait(0)
        hub.send([line, line])
        hub.send([line])
        hub.send([])
        assert other.wait(5)
        got = other.fetch("", 10)
        assert got.lines == [line] and got.is_all
        assert hub.claim("s", "", [Asked("t", "k", "h", "m", None, False, 10000)]).fences
        assert hub.claim("s2", got.cursor, [Asked("t", "k2", "h", "m", None, False, 10000)]).holders
        assert hub.beat("s", "m", {"k": 5}, [], [Agent("a", 5, {"x": "\0"})]).agents
        assert hub.beat("s", "m", {}, ["k"], []) == ([], [])
        assert hub.replicas() and hub.members() and projects(hub_url) == ["shop"]
