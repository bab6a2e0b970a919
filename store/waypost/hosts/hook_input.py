"""What a host tells a hook, in one shape. The after-tool hook loads this, so it stays light."""

import json
import os
import select
import sys
import time

from waypost import limits
from waypost.errors import BadInput
from waypost.hosts.observing import observe, touched

TYPE_CHECKING = False
if TYPE_CHECKING:
    from waypost.hosts.observing import Observation

HOSTS = ("claude", "codex", "gemini", "cursor")
# The event that each hook stands for when its input does not say.
STAGES = {
    "start": "SessionStart",
    "prompt": "UserPromptSubmit",
    "before": "PreToolUse",
    "permission": "PermissionRequest",
    "tool": "PostToolUse",
    "compact": "PreCompact",
    "stop": "Stop",
    "idle": "Stop",
    "end": "SessionEnd",
}
OUR_TOOLS = "mcp__waypost__"
GEMINI_SUBAGENT_TOOL = "invoke_agent"
_INPUT_SECONDS = 2.0
_PAUSE_SECONDS = 0.02


def read() -> bytes | bytearray:
    """Standard input, up to its end or, where the host leaves it open, to the end of the JSON."""
    if sys.stdin is None or sys.stdin.isatty():
        return b""
    try:
        descriptor = sys.stdin.fileno()
    except OSError:  # it is in memory
        return _within_limit(sys.stdin.buffer.read(limits.HOOK_INPUT + 1))
    data, deadline = bytearray(), time.monotonic() + _INPUT_SECONDS
    while len(data) <= limits.HOOK_INPUT:
        if not select.select([descriptor], [], [], _PAUSE_SECONDS)[0]:
            if data[-100:].rstrip().endswith(b"}") and _parsed(data) is not None:
                return data
            if not select.select([descriptor], [], [], max(0, deadline - time.monotonic()))[0]:
                if data.strip():  # acting on it could mistake a subagent for its parent
                    raise BadInput(
                        f"The input was unfinished after {_INPUT_SECONDS:g} s, so nothing was done."
                    )
                return b""
        if not (chunk := os.read(descriptor, 1 << 16)):
            break
        data += chunk
    return _within_limit(data)


def _within_limit(data: bytes | bytearray) -> bytes | bytearray:
    if len(data) > limits.HOOK_INPUT:
        raise BadInput(f"The input is over the limit of {limits.HOOK_INPUT:,} bytes, so nothing was done.")
    return data


def _parsed(data: bytes | bytearray) -> object:
    try:
        return json.loads(data.decode("utf-8", "replace").removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return None


class Signal:
    def __init__(self, stage: str, installed_for: str | None, data: bytes | bytearray, cwd: str = "") -> None:
        parsed = _parsed(data)
        self._input: dict[str, object] = parsed if isinstance(parsed, dict) else {}
        self.stage = stage
        self.installed_for = installed_for
        self.host = self._host()
        self.event = self._text("hook_event_name") or STAGES[stage]
        self.session_id = self._text("conversation_id") or self._text("session_id")
        # Claude Code's own helpers, which write summaries and suggestions, are no agents.
        self.is_helper = self.event == "SubagentStop" and self._input.get("agent_type") == ""
        self.subagent = None if self.is_helper else self._text("agent_id")
        self.tool = self._text("tool_name") or ""
        self.arguments = self._part("tool_input")
        self.trigger = self._text("trigger")
        self.source = self._text("source")
        self.reason = self._text("reason")
        self.cwd = cwd or self._directory()
        self.seen = observe(stage, self._input, self.event)
        if stage == "prompt" and self.subagent:  # its parent wrote that, not the person
            self.seen.clear()
        self.prompt: str = next((one["text"] for one in self.seen if one["kind"] == "prompt"), "")
        self.files: list[str] = []
        if stage == "tool":
            self.files, edits = touched(self.tool, self.arguments, self.cwd, self.host)
            self.seen[:0] = edits

    @property
    def waypost_command(self) -> str | None:
        """Claude Code's shell command, if it may run `waypost`."""
        command = self.arguments.get("command") if (self.host, self.tool) == ("claude", "Bash") else None
        return command if isinstance(command, str) and "waypost" in command else None

    @property
    def shows_prompt(self) -> bool:
        """Whether a permission prompt is on the screen. Claude Code's request comes headless too."""
        if self.event == "Notification":
            return self._text("notification_type") in ("permission_prompt", "ToolPermission")
        return self.host != "claude"

    @property
    def transcript(self) -> str:
        return self._text("transcript_path") or ""

    @property
    def takes_text(self) -> bool:
        """Whether text in the reply would reach a model."""
        if self.host != "gemini":
            return self.event not in ("beforeSubmitPrompt", "subagentStart")
        has_failed = self._part("tool_response").get("error")
        return not (self.source == "clear" or has_failed or self.tool == "complete_task")

    def as_summary(self, *, is_expected: bool) -> "list[Observation]":
        """A helper's text as the summary of a compaction, if one is expected or the text is marked as one."""
        text = self._input.get("last_assistant_message")
        is_summary = isinstance(text, str) and (is_expected or "</summary>" in text)
        return observe("compact", {"compact_summary": text}, "PostCompact") if is_summary else []

    def _part(self, key: str) -> dict[str, object]:
        return part if isinstance(part := self._input.get(key), dict) else {}

    def _text(self, key: str) -> str | None:
        value = self._input.get(key)
        return (value.strip() or None) if isinstance(value, str) and value.isprintable() else None

    def _host(self) -> str:
        # Cursor also runs the hooks that were installed for Claude Code.
        if "cursor_version" in self._input:
            return "cursor"
        if self.installed_for in HOSTS:
            return str(self.installed_for)
        if os.environ.get("GEMINI_SESSION_ID"):
            return "gemini"
        is_codex = "turn_id" in self._input or os.environ.get("CODEX_THREAD_ID")
        return "codex" if is_codex and not os.environ.get("CLAUDECODE") else "claude"

    def _directory(self) -> str:
        roots = self._input.get("workspace_roots")
        candidates = [self._text("cwd"), *(roots if isinstance(roots, list) else ())]
        return (
            next((one for one in candidates if isinstance(one, str) and os.path.isdir(one)), None)
            or os.getcwd()
        )
