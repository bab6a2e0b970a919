"""What a host tells a hook, in one shape. The after-tool hook loads this, so it stays light."""

import json
import os

from waypost.hosts.observing import observe

HOSTS = ("claude", "codex", "gemini", "cursor")
# The event that each hook stands for when its input does not say.
STAGES = {
    "start": "SessionStart",
    "prompt": "UserPromptSubmit",
    "before": "PreToolUse",
    "tool": "PostToolUse",
    "compact": "PreCompact",
    "stop": "Stop",
    "end": "SessionEnd",
}


class Signal:
    def __init__(self, stage: str, installed_for: str | None, data: bytes) -> None:
        try:
            parsed = json.loads(data.decode("utf-8-sig", "replace"))
        except (ValueError, RecursionError):
            parsed = None
        self._input: dict[str, object] = parsed if isinstance(parsed, dict) else {}
        self.stage = stage
        self.installed_for = installed_for
        self.host = self._host()
        self.event = self._text("hook_event_name") or STAGES[stage]
        self.session_id = self._text("conversation_id") or self._text("session_id")
        self.subagent = self._text("agent_id")
        self.source = self._text("source")
        self.reason = self._text("reason")
        self.cwd = self._directory()
        self.seen = observe(stage, self._input, self.event)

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
