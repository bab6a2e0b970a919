import json
import re
import tomllib

import click
import pytest

from tests.hosts.test_setup import surroundings, tree, unwell, write  # noqa: F401
from waypost.errors import BadInput
from waypost.hosts.hook_input import HOSTS
from waypost.hosts.setup.install import install, remove
from waypost.hosts.setup.permissions import ALLOWED, WITHHELD
from waypost_tui.launch import root

ASKED = [command for commands in WITHHELD.values() for command in commands]
OWN = {
    ".claude/settings.json": '{"permissions": {"allow": ["Bash(waypost claim *)", "mcp__waypost", "Read"]}}',
    ".gemini/settings.json": '{"policyPaths": ["~/.gemini/policies"]}',
    ".cursor/permissions.json": '{"terminalAllowlist": ["waypost show"], "mcpAllowlist": ["waypost:*"]}',
    ".codex/rules/default.rules": 'prefix_rule(pattern = ["waypost", "claim"])\n',
}


def commands(group):
    context = click.Context(group)
    for name in group.list_commands(context):
        found = group.get_command(context, name)
        yield from [f"{name} {one}" for one in commands(found)] if isinstance(found, click.Group) else [name]


def granted(repo, host):
    """The command prefixes in the host's own file."""
    if host == "claude":
        return re.findall(r"Bash\((.*?)(?: \*)?\)", (repo / ".claude/settings.json").read_text())
    if host == "codex":
        patterns = re.findall(r"\[.*\]", (repo / ".codex/rules/waypost.rules").read_text())
        return [" ".join(json.loads(pattern)) for pattern in patterns]
    if host == "gemini":
        ours, _ = json.loads((repo / ".gemini/settings.json").read_text())["policyPaths"]
        return tomllib.loads((repo / ours).read_text())["rule"][1]["commandPrefix"]
    return json.loads((repo / ".cursor/permissions.json").read_text())["terminalAllowlist"]


def test_every_command_is_either_allowed_or_withheld():
    assert sorted([*ALLOWED, *ASKED]) == sorted(commands(root.with_click())), (
        "class it in hosts/setup/permissions.py"
    )


@pytest.mark.parametrize("host", HOSTS)
def test_no_rule_reaches_a_command_that_runs_writes_pushes_or_destroys(repo, host):
    install(str(repo), host)
    prefixes = tuple(granted(repo, host))
    assert {f"waypost {command}" for command in ALLOWED} <= set(prefixes)
    harmful = "verify hook mcp export backup setup rules sync redact restore undo config doctor import"
    for command in ("", "--as x verify", "config set", "agents --clear-trail", *harmful.split(), *ASKED):
        assert not f"waypost {command} x".startswith(prefixes)


@pytest.mark.parametrize("in_another_clone", [False, True])
def test_rules_that_the_person_had_are_neither_doubled_nor_removed(repo, in_another_clone):
    write(repo, OWN)
    before = tree(repo)
    for host in HOSTS:
        install(str(repo), host)
    assert granted(repo, "claude").count("waypost claim") == 1
    if in_another_clone:
        (repo / ".git/waypost/setup.json").unlink(missing_ok=True)
    for host in HOSTS:
        remove(str(repo), host)
    assert tree(repo) == before


@pytest.mark.parametrize("host", HOSTS)
def test_declining_takes_the_grant_back_and_is_remembered(repo, host):
    before = tree(repo)
    install(str(repo), host, allow=False)
    declined = tree(repo)
    install(str(repo), host, allow=True)
    assert granted(repo, host)
    assert {change.parts for change in install(str(repo), host, allow=False)} == {("permissions",)}
    assert install(str(repo), host) == ()
    assert tree(repo) == declined
    assert "permissions" not in unwell(repo, host)
    remove(str(repo), host)
    assert tree(repo) == before


def test_a_file_of_the_same_name_is_never_replaced(repo):
    write(repo, {".codex/rules/waypost.rules": "# mine\n"})
    with pytest.raises(BadInput, match="another name"):
        install(str(repo), "codex")
    install(str(repo), "codex", allow=False)
    remove(str(repo), "codex")
    assert (repo / ".codex/rules/waypost.rules").read_text() == "# mine\n"


def test_setup_says_what_it_allowed_and_that_there_is_a_trail(capsys):
    def said(*arguments):
        assert root.run(arguments) == 0
        return capsys.readouterr().out

    first = said("setup", "claude")
    assert all(words in first for words in ("Allowed without", "--no-permissions", "config set trail false"))
    assert json.loads(said("setup", "claude", "--json"))["allowed"] == list(ALLOWED)
    said("config", "set", "trail", "false")
    second = said("setup", "claude", "--no-permissions")
    assert all(words in second for words in ("No permissions are granted", "The trail is off"))
    assert root.run(["setup", "claude", "--check", "--no-permissions"]) == 2
