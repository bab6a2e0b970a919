"""Sync under a forge's rules, a project's hooks, and passwords."""

import base64
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.exchange.sync.team import hook
from tests.support import WAYPOST, git, waypost
from waypost.errors import Refused, SyncFailed
from waypost.operations import settings


@pytest.fixture
def one(team):
    member = team.join("one")
    member.create("First")
    return member


@pytest.mark.parametrize("where", ["at origin", "here"])
@pytest.mark.parametrize(("ours", "rival"), [("waypost", "waypost/x"), ("team/memory", "team")])
def test_a_branch_in_the_way_is_named(team, one, where, ours, rival):
    owner = one.path if where == "here" else team.remote
    one.run(settings.change, "sync_branch", ours)
    git(owner, "branch", rival, "main")
    with pytest.raises(Refused, match=f"branch {rival} {where}.*sync_branch"):
        one.sync()
    git(owner, "branch", "-m", rival, "elsewhere")
    assert one.sync().sent == 1


def test_a_stale_tracking_branch_in_the_way_is_named(team, one):
    other = team.join("other")
    git(other.path, "update-ref", "refs/remotes/origin/waypost/x", "main")
    one.sync()
    with pytest.raises(Refused, match="git remote prune origin"):
        other.sync()
    git(other.path, "remote", "prune", "origin")
    assert other.sync().received == 1


def test_a_lock_left_on_the_server_is_named(team, one):
    (team.remote / "refs/heads/waypost.lock").touch()
    with pytest.raises(SyncFailed, match=r"waypost\.lock.*administrator"):
        one.sync()


def test_an_empty_remote_gets_the_branch_only_when_named(team, one):
    git(team.remote, "update-ref", "-d", "refs/heads/main")
    assert one.sync().unsent == 1 and "default branch" in one.warnings
    assert git(team.remote, "for-each-ref") == ""
    assert one.sync("origin").sent == 1 and "only branch" in one.warnings
    one.create("Second")
    assert one.sync().sent == 1 and not one.warnings


def test_a_protected_branch(team, one):
    hook(team.remote, "pre-receive", "echo 'GH006: Protected branch update failed' >&2; exit 1")
    with pytest.raises(SyncFailed, match=r"Protected branch.*allow direct pushes.*sync_branch"):
        one.sync()


def test_a_rule_about_the_committer(team, one):
    rule = (
        """read _ new _; [ "$(git log -1 --format='%ae %ce' $new)" = 'pat@shop.invalid pat@shop.invalid' ]"""
    )
    hook(team.remote, "pre-receive", f"{rule} || {{ echo 'Unknown committer' >&2; exit 1; }}")
    with pytest.raises(SyncFailed, match=r"Unknown committer.*user\.email"):
        one.sync()
    git(one.path, "config", "user.email", "pat@shop.invalid")
    assert one.sync().sent == 1
    assert git(team.remote, "log", "--format=%B", "waypost").startswith("[skip ci] Add 1 event")


def test_someone_whom_git_does_not_know_can_sync(team, one, home):
    (home / ".gitconfig").write_text("[user]\nuseConfigOnly = true\n")
    assert one.sync().sent == 1
    assert git(team.remote, "log", "--format=%cn", "waypost") == "Waypost"


def test_a_rule_about_signatures(team, one):
    key, signers = team.root / "key", team.root / "signers"
    subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", key], check=True)
    signers.write_text(f"* {key.with_suffix('.pub').read_text()}")
    git(team.remote, "config", "gpg.ssh.allowedSignersFile", signers)
    rule = "read _ new _; git verify-commit $new || { echo 'Commits must be signed' >&2; exit 1; }"
    hook(team.remote, "pre-receive", rule)
    with pytest.raises(SyncFailed, match=r"must be signed.*commit\.gpgSign"):
        one.sync()
    for name, value in {"commit.gpgSign": "true", "gpg.format": "ssh", "user.signingKey": key}.items():
        git(one.path, "config", name, value)
    assert one.sync().sent == 1
    one.create("Second")
    assert one.sync().sent == 1 and team.join("other").sync().received == 2


def test_a_signer_that_waits_is_given_up(team, one, monkeypatch):
    monkeypatch.setattr("waypost.exchange.sync.git.ANSWER_SECONDS", 2)
    git(one.path, "config", "commit.gpgSign", "true")
    git(one.path, "config", "gpg.program", hook(team.root, "signer", "sleep 600"))
    with pytest.raises(SyncFailed, match=r"set to sign.*no answer.*passphrase"):
        one.sync()


def test_ways_round_a_failing_pre_push_hook(one):
    hook(one.path / ".git", "pre-push", "echo 'Tests failed'; exit 1")
    with pytest.raises(SyncFailed, match=r"pre-push hook: Tests failed.*--no-verify.*sync_verify"):
        one.sync()
    assert waypost("sync", "--no-verify", cwd=one.path).stdout == "Sent 1 event to origin.\n"
    one.create("Second")
    one.run(settings.change, "sync_verify", "false")
    assert one.sync().sent == 1


@pytest.mark.parametrize("runner", ["", "env -u WAYPOST_SYNCING"])
def test_sync_in_a_pre_push_hook(team, one, runner):
    hook(one.path / ".git", "pre-push", f'echo run >> {team.root}/runs; {runner} "{WAYPOST}" sync -y')
    git(one.path, "push", "origin", "main:feature")
    assert (team.root / "runs").read_text() == "run\nrun\n"  # once for the code, once for the memory
    assert team.join("other").sync().received == 1


@pytest.fixture
def over_http(team, one):
    """The remote on loopback, where anyone may read and a push takes a password."""

    class Forge(BaseHTTPRequestHandler):
        def serve(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            is_known = self.headers.get("Authorization") == f"Basic {base64.b64encode(b'pat:pat').decode()}"
            if "receive-pack" in self.path and not is_known:
                self.wfile.write(b'HTTP/1.0 401 Unauthorized\r\nWWW-Authenticate: Basic realm="git"\r\n\r\n')
                return
            path, _, query = self.path.partition("?")
            request = {
                "GIT_PROJECT_ROOT": str(team.root),
                "GIT_HTTP_EXPORT_ALL": "1",
                "REMOTE_USER": "pat",
                "REQUEST_METHOD": self.command,
                "PATH_INFO": path,
                "QUERY_STRING": query,
                "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            }
            reply = subprocess.check_output(["git", "http-backend"], input=body, env=os.environ | request)
            self.wfile.write(b"HTTP/1.0 200 OK\r\n" + reply)

        do_GET = do_POST = serve

    with ThreadingHTTPServer(("127.0.0.1", 0), Forge) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        git(one.path, "remote", "set-url", "origin", f"http://127.0.0.1:{server.server_port}/remote.git")
        git(one.path, "config", "http.proxy", "")
        yield
        server.shutdown()


def test_askpass_helpers(team, one, over_http, monkeypatch):
    monkeypatch.delenv("SSH_ASKPASS", raising=False)
    with pytest.raises(SyncFailed, match=r"Cannot push to origin.*type a password"):
        one.sync()
    monkeypatch.setenv("GIT_ASKPASS", str(hook(team.root, "askpass", "echo pat")))
    assert one.sync().sent == 1
    one.create("Second")
    hook(team.root, "askpass", "sleep 600")
    monkeypatch.setattr("waypost.exchange.sync.git.ANSWER_SECONDS", 2)
    with pytest.raises(SyncFailed, match=r"no answer in 2 s.*type a password"):
        one.sync()
