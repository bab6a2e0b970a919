"""What a host may do without asking the person, in each host's own spelling."""

import json
from dataclasses import dataclass

from waypost.hosts.setup import json_text
from waypost.hosts.setup.files import Unreadable, newline_of
from waypost.hosts.setup.parts import SERVER, Part

LABEL = "permissions"

# A host matches these as prefixes, so every option of each is allowed too.
ALLOWED = (
    *("prime", "ready", "blocked", "list", "show", "search", "history", "activity", "review"),
    *("claim", "checkpoint", "note", "handoff", "submit", "release", "heartbeat", "check", "close"),
    *("create", "update", "block", "unblock", "defer", "reopen", "dep add", "dep remove", "dep tree"),
    *("decide", "decisions", "invariant add", "invariants", "remember", "recall", "memories", "forget"),
    *("plan create", "plan show", "plan list", "doc add", "doc edit", "doc show", "doc list", "doc diff"),
    *("stale", "confirm", "conflicts", "ask", "tell", "whoami", "why", "digest", "stats"),
)
WITHHELD = {
    "runs a command": ("verify", "hook", "mcp", "demo", "start"),
    "writes outside the store": ("init", "export", "backup", "setup", "rules"),
    "moves a branch": ("merge",),
    "pushes": ("sync", "team create", "team join"),
    "reaches a server that it names": ("team runs",),
    "destroys": ("redact", "restore", "undo", "config set", "doctor", "import", "agents"),  # --clear-trail
    "is not an agent's everyday work": (
        *("inbox", "approve", "reject", "answer", "resolve", "invariant edit", "invariant retire"),
        *("config list", "config get", "completion"),
        *("team status", "team leave", "team grant", "team retention"),
    ),
}

_PREFIXES = tuple(f"waypost {command}" for command in ALLOWED)
# JSON has no comments, so this harmless rule marks where ours begin, in every clone.
_FIRST = "waypost -V"
_HEADING = "# Written by `waypost setup`, which replaces this file. Keep your own rules in another.\n"
_GEMINI_POLICY = ".gemini/waypost-policy.toml"


@dataclass(frozen=True)
class Entries:
    """Entries of a JSON list. Any that stand before our first were there already, and are the person's."""

    keys: tuple[str, ...]
    entries: tuple[str, ...]
    label: str = LABEL

    def add(self, text: str) -> str:
        found = self._found(text)
        return json_text.extend(text, self.keys, [entry for entry in self.entries if entry not in found])

    def strip(self, text: str) -> str:
        found = self._found(text)
        first = found.index(self.entries[0]) if self.entries[0] in found else len(found)
        ours = [place for place in range(first, len(found)) if found[place] in self.entries]
        return json_text.drop_items(text, self.keys, ours)

    def _found(self, text: str) -> list[object]:
        return json_text.get(text, self.keys, list) or []


@dataclass(frozen=True)
class CursorRules:
    """Both of Cursor's lists. The server's entry is ours only beside our commands."""

    label: str = LABEL
    _commands = Entries(("terminalAllowlist",), (_FIRST, *_PREFIXES))
    _tools = Entries(("mcpAllowlist",), (f"{SERVER}:prime", f"{SERVER}:*"))

    def add(self, text: str) -> str:
        return self._tools.add(self._commands.add(text))

    def strip(self, text: str) -> str:
        rest = self._commands.strip(text)
        return text if rest == text else self._tools.strip(rest)


@dataclass(frozen=True)
class RulesFile:
    """A file that is wholly ours."""

    rules: str
    label: str = LABEL

    def add(self, text: str) -> str:
        if self.strip(text):
            raise Unreadable("Waypost did not write it, so give it another name")
        return (_HEADING + self.rules).replace("\n", newline_of(text))

    def strip(self, text: str) -> str:
        return "" if text.startswith(_HEADING.rstrip()) else text


def placed(host: str) -> list[tuple[str, Part]]:
    if host == "claude":
        rules = (f"Bash({_FIRST})", f"mcp__{SERVER}", *(f"Bash({prefix} *)" for prefix in _PREFIXES))
        return [(".claude/settings.json", Entries(("permissions", "allow"), rules))]
    if host == "codex":  # it runs our MCP tools unasked, going by their annotations
        patterns = (json.dumps(prefix.split()) for prefix in _PREFIXES)
        text = "".join(f'prefix_rule(pattern = {pattern}, decision = "allow")\n' for pattern in patterns)
        return [(".codex/rules/waypost.rules", RulesFile(text))]
    if host == "gemini":
        # Not tools.allowed: one shell command there denies all others. And policyPaths replaces the
        # person's own folder of policies, so that is named too.
        paths = Entries(("policyPaths",), (_GEMINI_POLICY, "~/.gemini/policies"))
        return [(".gemini/settings.json", paths), (_GEMINI_POLICY, RulesFile(_gemini_policy()))]
    return [(".cursor/permissions.json", CursorRules())]


def _gemini_policy() -> str:
    # The lowest priority, so that the person's own rules win.
    allow = 'decision = "allow"\npriority = 0\nmodes = ["default", "autoEdit"]\n'
    prefixes = "".join(f'  "{prefix}",\n' for prefix in _PREFIXES)
    return (
        f'\n[[rule]]\nmcpName = "{SERVER}"\ntoolName = "*"\n{allow}'
        f'\n[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = [\n{prefixes}]\n{allow}'
    )
