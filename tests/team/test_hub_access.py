"""Roles, passwords, and what is said when the hub cannot be used."""

import socket
import subprocess
import sys
import traceback

import psycopg
import pytest

from tests.team.conftest import execute, line
from tests.team.proxy import Proxy
from waypost.db.hub import address, driver
from waypost.db.hub.connection import (
    START,
    Asked,
    HubError,
    HubUnreachable,
    NotAllowed,
    connect,
    create,
    projects,
)
from waypost.errors import BadInput, NotFound, Refused

PASSWORD = "plum-tree-42"


def fails(kind, words, action, *arguments):
    with pytest.raises(kind, match=words) as caught:
        action(*arguments)
    assert type(caught.value) is kind
    assert "\n" not in str(caught.value)
    assert PASSWORD not in "".join(traceback.format_exception(caught.value))


def test_a_writer_adds_and_redacts_but_changes_nothing_else(hub, role):
    name, url = role("writer")
    hub.grant(name, "writer")
    hub.send([line("a", title="Secret", parent="p")])
    with connect(url) as writer:
        writer.send([line("a", title="Forged"), line("r", redacted=True, blanks={"a": ["title", "parent"]})])
        assert writer.claim("one", START, [Asked("t", "k", "amber", "m")]).fences
        fails(NotAllowed, "may not administer", writer.grant, name, "admin")
    assert hub.fetch(START).lines[0] == line("a", title="[redacted]", parent="p")
    assert execute(url, "SELECT sender FROM waypost_shop.events ORDER BY seq") == [(hub.role,), (name,)]
    for sql in (
        "UPDATE waypost_shop.events SET line = NULL",
        "DELETE FROM waypost_shop.events",
        "TRUNCATE waypost_shop.events",
        "INSERT INTO waypost_shop.events (seq, id) VALUES (9, 'x')",
        "UPDATE waypost_shop.project SET last_seq = 0",
        "DELETE FROM waypost_shop.claims",
    ):
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            execute(url, sql)


def test_a_reader_only_reads_and_a_stranger_not_even_that(hub, role):
    name, url = role("reader")
    assert projects(url) == []
    fails(NotAllowed, "may not read the project shop. Ask an admin", connect, url)
    fails(NotAllowed, "GRANT CREATE", create, url, "mine")
    hub.grant(name, "admin")
    hub.grant(name, "reader")
    hub.send([line("a")])
    with connect(url) as reader:
        fails(NotAllowed, "may not write .* writer access", reader.send, [line("b")])
        fails(NotAllowed, "may not write", reader.claim, "one", START, [Asked("t", "k", "amber", "m")])
        assert (reader.fetch(START).lines, reader.beat("one", "m", {})) == ([line("a")], ([], []))
        hub.grant(name, None)
        fails(NotAllowed, "may not read", reader.fetch, START)


def test_an_ordinary_role_makes_a_project_and_its_admins_grant(hub_url, role):
    (owner, owner_url), (admin, admin_url), (writer, _) = role("owner"), role("admin"), role("writer")
    execute(hub_url, f"GRANT CREATE ON DATABASE {hub_url.rpartition('/')[2]} TO {owner}")
    with create(owner_url, "shop") as hub:
        hub.grant(admin, "admin")
        with connect(admin_url) as second:
            second.grant(writer, "writer")
            second.tables.Project.update(retention_days=30).execute()
            fails(Refused, "owns the project", second.grant, owner, None)
            fails(NotFound, "CREATE ROLE", second.grant, 'no"body', "reader")
            fails(BadInput, "admin, writer, reader", second.grant, writer, "boss")
        hub.grant(admin, None)
        assert hub.members() == {owner: "admin", writer: "writer"}


def test_a_password_comes_by_any_of_libpqs_ways(hub, role, server, home, monkeypatch):
    name, url = role("lead", PASSWORD)
    hub.grant(name, "reader")
    fails(HubError, r"password\. Put it in ~/\.pgpass", connect, url)
    fails(HubError, r"password\. Put it in ~/\.pgpass", connect, url.replace("@", f":not-{PASSWORD}@"))
    with connect(url.replace("@", f":{PASSWORD}@")) as given:
        assert given.url == url
    with monkeypatch.context() as patch:
        patch.setenv("PGPASSWORD", PASSWORD)
        assert projects(url) == ["shop"]
    (home / ".pgpass").touch(0o600)
    (home / ".pgpass").write_text(f"127.0.0.1:{server.port}:*:{name}:{PASSWORD}\n")
    service = f"host=127.0.0.1\nport={server.port}\nuser={name}\ndbname={url.rpartition('/')[2]}\n"
    (home / ".pg_service.conf").write_text(f"[team]\n{service}")
    assert projects(url) == projects("postgresql://?service=team") == ["shop"]
    fails(BadInput, "service", connect, url + "?service=other")
    fails(HubError, "sslmode", connect, url + "?sslmode=require")
    fails(BadInput, "sslmode", connect, url + "?sslmode=always")


@pytest.mark.parametrize(
    ("url", "plain", "password"),
    [
        ("postgresql://a:p%40?s@db.invalid:1/d", "postgresql://a@db.invalid:1/d", "p@?s"),
        ("postgres://[::1]:1/d?%70assword=p&sslmode=require", "postgres://[::1]:1/d?sslmode=require", "p"),
        ("postgresql://:p@db.invalid", "postgresql://db.invalid", "p"),
        ("postgresql:///d?user=a@b", "postgresql:///d?user=a@b", None),
    ],
)
def test_a_password_is_taken_out_of_the_url(url, plain, password):
    assert address.split(url) == (plain, {"password": password} if password else {})


@pytest.mark.parametrize(
    "url",
    [
        "host=db.invalid password={}",
        "postgresql://a:x@{}@db.invalid/d",
        "postgresql://a:1/{}@db.invalid/d",
        "postgresql://a:1/x?{}@db.invalid/d",
        "postgresql://a:{}",
        "postgresql://db.invalid/d?password=x&{}",
    ],
)
def test_a_url_that_could_misplace_its_password_is_refused_unrepeated(url):
    fails(BadInput, "not a PostgreSQL URL", address.split, url.format(PASSWORD))


def test_a_wrong_address_says_what_to_check(server):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    fails(HubUnreachable, "out of reach .*refused", connect, f"postgresql://a:{PASSWORD}@127.0.0.1:{port}/d")
    fails(HubUnreachable, "unknown. Check its spelling", connect, f"postgresql://a:{PASSWORD}@db.invalid/d")
    fails(HubError, "createdb", connect, server.url("missing"))
    fails(NotFound, "has no project", connect, server.url())


def test_a_newer_hub_and_an_old_server_are_refused_untouched(hub, monkeypatch):
    execute(hub.url, "UPDATE waypost_shop.project SET version = version + 1")
    fails(HubError, "Upgrade Waypost", connect, hub.url)
    fails(HubError, "Upgrade Waypost", hub.send, [line("a")])
    fails(HubError, "Upgrade Waypost", hub.beat, "one", "m", {})
    assert not hub.tables.Event.select().count() + hub.tables.Replica.select().count()
    monkeypatch.setattr(driver, "OLDEST_SERVER", 99)
    fails(HubError, r"runs PostgreSQL \d+\. Upgrade it to 99", connect, hub.url)


def test_a_silent_connection_is_given_up_and_holds_no_lock(hub):
    with Proxy(hub.url) as proxy, connect(proxy.url) as stalled, connect(proxy.url) as cut:
        cut.listen()
        stalled.db.patience = 0.2
        proxy.stall(answers_only=True)
        fails(HubUnreachable, "no answer in 0.2 s", stalled.send, [line("a")])
        hub.send([line("a"), line("b")])
        assert hub.fetch(START).lines == [line("a"), line("b")]
        fails(HubUnreachable, "out of reach", stalled.fetch, START)
        fails(HubUnreachable, "out of reach", stalled.wait, 0)
        proxy.cut()
        proxy.mend()
        fails(HubUnreachable, "out of reach", lambda: [cut.wait(30) for _ in range(3)])


def test_without_the_extra_the_error_says_how_to_install_it():
    script = "import sys; sys.modules['psycopg'] = None; import waypost.db.hub.connection"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stderr.splitlines()[-1].count("pip install '.[team]'") == 1
