import json
import os
import shutil
import tomllib
from pathlib import Path

import pytest

from tests.support import WAYPOST, commit, waypost, worktree
from waypost.errors import BadInput, StoreError
from waypost.hosts.hook_input import HOSTS
from waypost.hosts.setup import login_shell
from waypost.hosts.setup.check import findings, installed_findings
from waypost.hosts.setup.install import install, remove
from waypost_tui.launch import root

OWN_HOOKS = '{\n\t"hooks": {\n\t\t"Stop": [{"hooks": [{"type": "command", "command": "say é"}]}],\n\t\t"SessionEnd": []\n\t}\n}'  # noqa: E501
OWN = {
    ".claude/settings.json": OWN_HOOKS,
    ".mcp.json": '{"mcpServers":{"db":{"command":"db"}},"n":1.50}\n',
    "CLAUDE.md": "# Shop\n\nBe kind.",
    ".codex/hooks.json": "{}\n",
    ".codex/config.toml": '# ours\nmodel = "o"  # fast\n\n[mcp_servers.db]\ncommand = "db"\n\n[tui]\na = 1',
    "../home/config.toml": '[sandbox_workspace_write]\nwritable_roots = [\n  "/data",  # big\n]\n',
    "AGENTS.md": "",
    ".gemini/settings.json": '// top\n{\n    "url": "http://x/*", /* b */\n    "ui": {} // last\n}\n',
    "GEMINI.md": "Notes\n\n\n",
    ".cursor/hooks.json": '{\n  "version": 1,\n  "hooks": {}\n}\n',
}


@pytest.fixture(autouse=True)
def surroundings(repo, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(WAYPOST).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("CODEX_HOME", str(repo.parent / "home"))
    monkeypatch.setattr(os, "fsync", lambda _: None)


def write(repo, files, encoding="utf-8"):
    for name, text in files.items():
        (repo / name).parent.mkdir(parents=True, exist_ok=True)
        (repo / name).write_bytes(text.encode(encoding))


def tree(repo):
    return {
        path: (path.lstat().st_mode, path.is_file() and path.read_bytes())
        for path in repo.parent.rglob("*")
        if ".git" not in path.parts
    }


def unwell(repo, host):
    return {one.subject: one.state for one in findings(str(repo), host) if one.state != "ok"}


@pytest.mark.parametrize(
    ("own", "newline", "encoding"),
    [({}, "", "utf-8"), (OWN, "\n", "utf-8"), (OWN, "\r\n", "utf-8-sig"), (OWN, "\r\n", "utf-16")],
    ids=["nothing", "plain", "windows", "utf-16"],
)
def test_twice_then_removed_leaves_every_byte_as_it_was(repo, own, newline, encoding):
    write(repo, {name: text.replace("\n", newline) for name, text in own.items()}, encoding)
    if own:
        (repo / ".mcp.json").chmod(0o600)
        (repo / ".cursor/rules").mkdir()
    before = tree(repo)
    for host in HOSTS:
        assert install(str(repo), host)
        assert install(str(repo), host) == ()
    for path in filter(Path.is_file, before):
        text = path.read_bytes().decode(encoding)
        assert "waypost" in text
        if newline.encode(encoding)[-2:] in before[path][1] and newline == "\r\n":
            assert text.count("\n") == text.count("\r\n")
    for host in HOSTS:
        assert remove(str(repo), host)
        assert remove(str(repo), host) == ()
    assert tree(repo) == before


def test_edits_made_after_setup_outlive_removal(repo):
    write(repo, OWN)
    edits = {
        ".claude/settings.json": ("say é", "say hello"),
        ".gemini/settings.json": ("// last", "// changed"),
        "CLAUDE.md": ("kind", "brief"),
    }
    for host in HOSTS:
        install(str(repo), host)
    write(repo, {name: (repo / name).read_text().replace(*edit) for name, edit in edits.items()})
    toml = repo / ".codex/config.toml"
    toml.write_text(toml.read_text() + "\n# later\n[later]\n")
    for host in HOSTS:
        remove(str(repo), host)
    for name in (".gemini/settings.json", "CLAUDE.md"):
        assert (repo / name).read_text() == OWN[name].replace(*edits[name])
    assert json.loads((repo / ".claude/settings.json").read_text()) == {
        "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say hello"}]}]}
    }
    assert toml.read_text() == OWN[".codex/config.toml"] + "\n\n# later\n[later]\n"


@pytest.mark.parametrize(
    "text",
    [
        'mcp_servers = { db = { command = "db" } }\nsandbox_workspace_write = { network_access = true }\n',
        'mcp_servers.db.command = "db"\nsandbox_workspace_write.network_access = true\n\n[tui]\n',
        "[sandbox_workspace_write]\nwritable_roots = []\n[mcp_servers]\n",
    ],
)
def test_every_way_to_write_a_toml_table(repo, text):
    write(repo, {".codex/config.toml": text, "../home/config.toml": text})
    before = tree(repo)
    install(str(repo), "codex")
    assert tomllib.loads((repo / ".codex/config.toml").read_text())["mcp_servers"]["waypost"]["args"] == [
        "mcp"
    ]
    personal = tomllib.loads((repo / "../home/config.toml").read_text())
    assert personal["sandbox_workspace_write"]["writable_roots"] == [str(repo / ".git/waypost")]
    remove(str(repo), "codex")
    assert tree(repo) == before


@pytest.mark.parametrize(
    ("host", "name", "text", "says"),
    [
        ("claude", ".mcp.json", '{\n"a": 1,,}', "line 2"),
        ("claude", ".mcp.json", "// why\n{}", "no comments"),
        ("claude", ".mcp.json", "[]", "one JSON object"),
        ("claude", ".mcp.json", '{"a": 1, "a": 2}', "twice"),
        ("claude", ".mcp.json", "[" * 200_000, "too deeply"),
        ("claude", ".claude/settings.json", '{"hooks": {"Stop": {}}}', "hooks.Stop must be a list"),
        ("claude", "CLAUDE.md", "<!-- waypost setup: begin -->\nmine\n", "setup: end"),
        ("codex", "../home/config.toml", "a = ", "not valid TOML"),
        ("codex", ".codex/config.toml", "mcp_servers = 1", "must be a table"),
        ("gemini", ".gemini/settings.json", '{"mcpServers": null}', "must be an object"),
        ("cursor", ".cursor/rules", "a file", "Not a directory"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_that_cannot_be_used_stops_everything(repo, host, name, text, says):
    write(repo, {name: text})
    before = tree(repo)
    with pytest.raises(BadInput, match=says):
        install(str(repo), host)
    assert tree(repo) == before
    assert not (repo / ".git/waypost").exists()
    assert unwell(repo, host)["settings"] == "broken"


def test_a_full_disk_changes_nothing(repo, person, monkeypatch):
    def fsync(_, room=[1, 1]):  # noqa: B006
        if not room:
            raise OSError(28, "No space left on device")
        room.pop()

    write(repo, {"CLAUDE.md": "Mine\n"})
    before = tree(repo)
    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(StoreError, match="No space"):
        install(str(repo), "claude")
    assert tree(repo) == before


def test_linked_instructions_stay_until_their_last_host_goes(repo):
    write(repo, {"AGENTS.md": "Mine\n"})
    (repo / "CLAUDE.md").symlink_to("AGENTS.md")
    before = tree(repo)
    install(str(repo), "claude")
    install(str(repo), "codex")
    remove(str(repo), "claude")
    text = (repo / "AGENTS.md").read_text()
    assert (text.count("## Waypost"), text.count("@AGENTS.md")) == (1, 0)
    remove(str(repo), "codex")
    assert tree(repo) == before


def test_instructions_go_where_the_host_reads_and_hide_nothing(repo):
    settings = '{"context": {"fileName": ["TEAM.md"]}}'
    write(repo, {"AGENTS.override.md": "a", "AGENTS.md": "b", ".gemini/settings.json": settings})
    paths = [install(str(repo), host)[-1].path for host in ("claude", "codex", "gemini")]
    assert paths == ["CLAUDE.md", "AGENTS.override.md", "TEAM.md"]
    assert "@AGENTS.md" in (repo / "CLAUDE.md").read_text().splitlines()


def test_entries_that_the_person_wrote_are_neither_doubled_nor_removed(repo):
    hooks = {"version": 1, "hooks": {"stop": [{"command": "uvx waypost hook stop"}]}}
    server = {"mcpServers": {"waypost": {"command": "uvx", "args": ["waypost", "mcp"]}}}
    write(repo, {".cursor/hooks.json": json.dumps(hooks), ".cursor/mcp.json": json.dumps(server)})
    before = tree(repo)
    install(str(repo), "cursor")
    assert json.loads((repo / ".cursor/hooks.json").read_text())["hooks"]["stop"] == hooks["hooks"]["stop"]
    remove(str(repo), "cursor")
    assert tree(repo) == before


def test_from_a_worktree_no_project_file_holds_a_path(repo):
    linked = worktree(repo, "passkey")
    (linked / "src").mkdir()
    for host in HOSTS:
        install(str(linked / "src"), host)
    written = [path for path in linked.rglob("*") if path.is_file() and path.name != ".git"]
    assert len(written) == 14
    assert not any(str(repo.parent) in path.read_text() for path in written)
    assert str(repo / ".git/waypost") in (repo / "../home/config.toml").read_text()


def test_check_follows_a_host_from_nothing_to_its_first_hook(repo, monkeypatch):
    assert installed_findings(str(repo)) == ()
    assert unwell(repo, "claude")["hooks"] == "broken"
    install(str(repo), "claude")
    assert unwell(repo, "claude") == {"worktrees": "todo", "first run": "todo"}
    commit(repo, {})
    settings = json.loads((repo / ".claude/settings.json").read_text())
    command = settings["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    assert "Waypost briefing" in waypost(*command.split()[1:], input='{"session_id": "s1"}').stdout
    assert {(one.host, one.state) for one in installed_findings(str(repo))} == {("claude", "ok")}
    write(repo, {".claude/settings.local.json": '{"disableAllHooks": true}'})
    monkeypatch.setattr(shutil, "which", lambda _: None)
    assert unwell(repo, "claude") == {"hooks": "broken", "program": "broken"}


def test_check_sees_a_project_list_that_hides_the_store_from_codex(repo):
    write(repo, {".codex/config.toml": '[sandbox_workspace_write]\nwritable_roots = ["../data"]\n'})
    install(str(repo), "codex")
    assert unwell(repo, "codex")["sandbox access to the store"] == "broken"


def test_the_command_says_what_it_did_and_what_is_left(repo, home, capsys, monkeypatch):
    assert root.run(["setup", "codex", "--check"]) == 3
    assert root.run(["setup", "codex", "--check", "--remove"]) == 2
    assert root.run(["setup", "codex"]) == 0
    said = capsys.readouterr().out
    assert all(words in said for words in ("Made the store", "created  .codex/hooks.json", "/hooks."))
    assert root.run(["setup", "codex", "--check", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["ok"] is True
    assert root.run(["setup", "codex", "--remove", "--json"]) == 0
    assert {one["action"] for one in json.loads(capsys.readouterr().out)["changes"]} == {"deleted"}
    monkeypatch.chdir(home)
    assert root.run(["setup", "codex"]) == 2


def test_check_tries_the_login_shell_and_its_fix_works(repo, home, monkeypatch):
    def found():
        return next(one for one in findings(str(repo), "codex") if one.subject == "login shell")

    install(str(repo), "codex")
    monkeypatch.setattr(login_shell, "program", lambda: "/bin/sh")
    (home / ".profile").write_text("PATH=/nowhere\n")
    missing = found()
    assert (missing.state, missing.message.endswith("to ~/.profile.")) == ("todo", True)
    (home / ".profile").write_text(f"PATH=/nowhere\n{missing.message.split('`')[-2]}\n")
    assert found().state == "ok"
    monkeypatch.setattr(login_shell, "PATIENCE_SECONDS", 0.1)
    for profile in ("exit 0", "/bin/sleep 600"):
        (home / ".profile").write_text(profile)
        assert "gave no answer" in found().message


def test_a_store_that_codex_settings_cannot_name_is_reported(repo):
    try:
        odd = repo.rename(repo.parent / os.fsdecode(b"caf\xe9"))
    except OSError:
        pytest.skip("this file system takes only UTF-8 names")
    install(str(odd), "codex")
    assert unwell(odd, "codex")["sandbox access to the store"] == "todo"
