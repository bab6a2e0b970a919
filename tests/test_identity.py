"""Who is calling."""

import pytest

from waypost.errors import BadInput
from waypost.operations import claims, tasks
from waypost.session import Session


def author(name=None, **environ):
    with Session.open(name=name, environ=environ) as session:
        made = session.run(tasks.create, "Login")
    return made.author, made.author_kind


def test_a_flag_beats_the_variable_which_beats_the_host_and_the_person(person):
    host = {"CLAUDE_CODE_SESSION_ID": "1"}
    assert author("amber", WAYPOST_AGENT="birch", **host) == ("amber", "agent")
    assert author(WAYPOST_AGENT="birch", **host) == ("birch", "agent")
    assert author(**host)[0].startswith("claude-")
    assert author(WAYPOST_AGENT="") == ("dev", "person")


def test_the_login_stands_in_for_a_missing_git_name(person, home):
    (home / ".gitconfig").unlink()
    assert author(USER="dev2") == ("dev2", "person")


def test_two_agents_in_one_directory_keep_their_own_names(person):
    first, second, resumed = (author(CODEX_THREAD_ID=thread) for thread in ("1", "2", "1"))
    assert first == resumed != second


def test_a_host_without_an_id_is_never_the_person_and_needs_a_name_to_claim(person):
    assert author(GEMINI_CLI="1") == ("gemini", "agent")
    with Session.open(environ={"GEMINI_CLI": "1"}) as session, pytest.raises(BadInput, match="--as NAME"):
        session.run(claims.claim_next)
