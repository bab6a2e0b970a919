"""What set-up puts in JSON and Markdown files. Each part can add itself to a text and strip itself."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from waypost.hosts.setup import blocks, json_text
from waypost.hosts.setup.files import newline_of

SERVER = "waypost"
IMPORT = "@AGENTS.md"
_BLOCK = "setup"
_INSTRUCTIONS = """\
## Waypost

This project keeps its tasks, decisions and memory in Waypost. Use the `waypost` command or its MCP tools.

- If no hook has given you a Waypost briefing, as in a session started in a subfolder, run `waypost prime`
  before anything else. If you must name yourself, do it as in `waypost claim ID --as NAME`.
- `waypost claim ID` before you start, `waypost checkpoint ID --done TEXT --next TEXT` after each step,
  and `waypost close ID --reason TEXT` at the end.
- Record choices with `waypost decide`, facts with `waypost remember`, new work with `waypost create`."""
_IN_THE_BACKGROUND = {
    "timeout": 7 * 24 * 3600,
    "async": True,  # a version that cannot be woken must not wait for it
    "asyncRewake": True,
    "rewakeSummary": "Your message came through Waypost",
    "rewakeMessage": "Woken by a hook.",  # in place of words that call it an error
}
_ALWAYS_APPLIED = "---\ndescription: Tasks, decisions and memory in Waypost\nalwaysApply: true\n---\n"


class Part(Protocol):
    @property
    def label(self) -> str: ...

    def add(self, text: str) -> str:
        """The same text when the part is already there."""

    def strip(self, text: str) -> str: ...


class Hook(NamedTuple):
    event: str
    stage: str
    matcher: str | None = None


@dataclass(frozen=True)
class Hooks:
    host: str
    hooks: tuple[Hook, ...]
    label: str = "hooks"

    def add(self, text: str) -> str:
        self._validate(text)
        if self.host == "cursor" and "version" not in json_text.load(text):
            text = json_text.put(text, ["version"], 1)
        for hook in self.missing(text):
            text = json_text.put(text, ["hooks", hook.event], self._entry(hook), append=True)
        return text

    def missing(self, text: str) -> list[Hook]:
        """A hook that the person has wrapped, as in `uvx waypost hook start`, is not missing."""
        return [
            hook
            for hook in self.hooks
            if not any(f"waypost hook {hook.stage}" in one for one in self._commands(text, hook).values())
        ]

    def strip(self, text: str) -> str:
        self._validate(text)
        before = text
        for hook in reversed(self.hooks):
            for keys, command in reversed(self._commands(text, hook).items()):
                if command == self._command(hook):
                    group = json_text.load(text)["hooks"][hook.event][keys[0]]
                    is_alone = len(keys) == 1 or len(group["hooks"]) == 1
                    text = json_text.drop(text, ["hooks", hook.event, *(keys[:1] if is_alone else keys)])
        if text != before and self.host == "cursor" and json_text.load(text) == {"version": 1}:
            return json_text.drop(text, ["version"])
        return text

    def _validate(self, text: str) -> None:
        json_text.load(text, comments=self.host in ("gemini", "cursor"))

    def _command(self, hook: Hook) -> str:
        # Codex and Gemini trust a hook by its text, so a change here makes everyone trust it again.
        return f"waypost hook {hook.stage} --host {self.host}"

    def _entry(self, hook: Hook) -> dict[str, object]:
        seconds = 3 if hook.stage == "end" or hook.event == "Interrupt" else 10  # Codex caps it at the end
        handler = {"command": self._command(hook), "timeout": seconds}
        if hook.stage == "idle":
            handler |= _IN_THE_BACKGROUND
        if self.host == "cursor":
            return handler
        if self.host == "gemini":
            handler |= {"timeout": seconds * 1000, "name": f"waypost-{hook.stage}"}
        matcher = {"matcher": hook.matcher} if hook.matcher else {}
        return {**matcher, "hooks": [{"type": "command", **handler}]}

    def _commands(self, text: str, hook: Hook) -> dict[tuple[Any, ...], str]:
        """Each command that the event runs, by its place in the event's list."""
        found: dict[tuple[Any, ...], Any] = {}
        for place, entry in enumerate(json_text.get(text, ["hooks", hook.event], list) or ()):
            if isinstance(entry, dict) and isinstance(entry.get("hooks"), list):
                found |= {(place, "hooks", inner): one for inner, one in enumerate(entry["hooks"])}
            else:
                found[(place,)] = entry
        return {keys: str(one.get("command")) for keys, one in found.items() if isinstance(one, dict)}


@dataclass(frozen=True)
class Server:
    """An entry that differs from ours is the person's: it is neither replaced nor removed."""

    entry: Mapping[str, object]
    comments: bool = True
    label: str = "MCP server"

    def add(self, text: str) -> str:
        return json_text.put(text, ["mcpServers", SERVER], self.entry) if self._found(text) is None else text

    def strip(self, text: str) -> str:
        return json_text.drop(text, ["mcpServers", SERVER]) if self._found(text) == self.entry else text

    def _found(self, text: str) -> object:
        json_text.load(text, comments=self.comments)
        return json_text.get(text, ["mcpServers", SERVER], dict)


class ServerApproval:
    label = "approval of the MCP server"
    _KEY = "enabledMcpjsonServers"

    def add(self, text: str) -> str:
        return text if SERVER in self._names(text) else json_text.put(text, [self._KEY], SERVER, append=True)

    def strip(self, text: str) -> str:
        names = self._names(text)
        return json_text.drop(text, [self._KEY, names.index(SERVER)]) if SERVER in names else text

    def _names(self, text: str) -> list[object]:
        return json_text.get(text, [self._KEY], list) or []


@dataclass(frozen=True)
class Instructions:
    # Claude Code reads AGENTS.md only where there is no CLAUDE.md, so one that we make must import it.
    may_hide_agents_file: bool = False
    is_cursor_rule: bool = False
    label: str = "instructions"

    def add(self, text: str) -> str:
        imports = (self.may_hide_agents_file and not text) or IMPORT in (blocks.body(text, _BLOCK) or "")
        text = text or _ALWAYS_APPLIED * self.is_cursor_rule
        return blocks.put(text, _BLOCK, f"{IMPORT}\n\n" * imports + _INSTRUCTIONS)

    def strip(self, text: str) -> str:
        rest = blocks.drop(text, _BLOCK)
        return "" if rest != text and rest.replace(newline_of(rest), "\n") == _ALWAYS_APPLIED else rest
