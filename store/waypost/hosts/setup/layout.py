"""Which parts each host needs, and in which files."""

import os
from pathlib import Path
from typing import NamedTuple

from waypost.errors import BadInput, NoStore
from waypost.hosts.hook_input import HOSTS
from waypost.hosts.setup import codex, files, json_text, permissions
from waypost.hosts.setup.parts import Hook, Hooks, Instructions, Part, Server, ServerApproval
from waypost.operations.backups import store_folder
from waypost.session import Session
from waypost.system import gitdir
from waypost.system.agent_hosts import HOOK_FILES

CODEX_SETTINGS = ".codex/config.toml"
CURSOR_RULE = ".cursor/rules/waypost.mdc"

_CODEX_HOOKS = (
    Hook("SessionStart", "start"),
    Hook("SubagentStart", "start"),
    Hook("UserPromptSubmit", "prompt"),
    Hook("PermissionRequest", "permission"),
    Hook("PostToolUse", "tool"),
    Hook("Stop", "stop"),
    Hook("SubagentStop", "stop"),
    Hook("SessionEnd", "end"),
)
HOOKS = {
    "claude": (
        *_CODEX_HOOKS,
        Hook("PostToolUseFailure", "tool"),
        # A subagent can reach us in these two ways, and neither says who is calling.
        Hook("PreToolUse", "before", matcher="^(Bash|mcp__waypost__.*)$"),
        Hook("Notification", "permission", matcher="permission_prompt"),
        Hook("PreCompact", "compact"),
        Hook("PostCompact", "compact"),
        Hook("StopFailure", "stop"),
        Hook("Stop", "idle"),
    ),
    "codex": (*_CODEX_HOOKS, Hook("Interrupt", "stop")),
    "gemini": (
        Hook("SessionStart", "start"),
        # With the trigger "auto" it fires before every model call, whether or not anything is compressed.
        Hook("PreCompress", "start", matcher="manual"),
        Hook("BeforeAgent", "prompt"),
        Hook("BeforeTool", "before", matcher="invoke_agent"),
        Hook("Notification", "permission"),
        Hook("AfterTool", "tool"),
        Hook("AfterAgent", "stop"),
        Hook("SessionEnd", "end"),
    ),
    "cursor": (
        Hook("sessionStart", "start"),
        Hook("preCompact", "start"),
        Hook("beforeSubmitPrompt", "prompt"),
        Hook("postToolUse", "tool"),
        Hook("postToolUseFailure", "tool"),
        Hook("stop", "stop"),
        Hook("sessionEnd", "end"),
    ),
}
_COMMAND = {"command": "waypost", "args": ["mcp"]}
_STDIO = {"type": "stdio", **_COMMAND}
# A part in its file, whose name is relative to the project unless the file is the person's own.
Placed = tuple[str, Part]


class Project(NamedTuple):
    """`store` is the store's folder, or where it would be."""

    root: Path
    store: Path
    has_store: bool


def find_project(cwd: str) -> Project:
    top = gitdir.find_worktree(cwd)
    try:
        with Session.open(cwd) as session:
            store = session.folder.resolve()
    except NoStore:
        store = Path(store_folder(cwd, must_exist=False)).resolve()
        return Project(Path(top or cwd).resolve(), store, False)
    holds_cwd = store.name == ".waypost" and Path(cwd).resolve().is_relative_to(store.parent)
    return Project(Path(top or (store.parent if holds_cwd else cwd)).resolve(), store, True)


def placed(project: Project, host: str) -> list[Placed]:
    if host not in HOSTS:
        raise BadInput(f"{host[:60]!r} is not a host. The hosts are: {', '.join(HOSTS)}.")
    hooks = HOOK_FILES[host]
    others: dict[str, list[Placed]] = {
        "claude": [(hooks, ServerApproval()), (".mcp.json", Server(_STDIO, comments=False))],
        "codex": [(CODEX_SETTINGS, codex.Server())],
        "gemini": [(hooks, Server(_COMMAND))],
        "cursor": [(".cursor/mcp.json", Server(_STDIO))],
    }
    # Worktrees need the absolute path, which must not be committed. TOML cannot hold one that is not UTF-8.
    if gitdir.as_text(store := str(project.store)) == store:
        others["codex"].append((personal_codex_settings(), codex.WritableRoot(store)))
    name = instruction_file(project.root, host)
    hides = name == "CLAUDE.md" and not (project.root / name).is_symlink()
    instructions = Instructions(hides, is_cursor_rule=host == "cursor")
    return [(hooks, Hooks(host, HOOKS[host])), *others[host], *permissions.placed(host), (name, instructions)]


def instruction_files(root: Path, host: str) -> list[str]:
    """The files that the host reads. The last is the one to make when there is none."""
    if host != "gemini":
        return {
            "claude": ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.md"],
            "codex": ["AGENTS.override.md", "AGENTS.md"],
            "cursor": [CURSOR_RULE],
        }[host]
    settings = files.read(root, HOOK_FILES[host])
    with files.naming(settings):
        named = (json_text.get(settings.text or "", ["context"], dict) or {}).get("fileName")
    names = named if isinstance(named, list) else [named]
    plain = [name for name in names if isinstance(name, str) and name.isprintable() and "/" not in name]
    return [name for name in plain if name.endswith(".md")] or ["GEMINI.md"]


def instruction_file(root: Path, host: str) -> str:
    names = instruction_files(root, host)
    return next((name for name in names if os.path.lexists(root / name)), names[-1])


def personal_codex_settings() -> str:
    return os.path.abspath(Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex", "config.toml"))


def is_installed(project: Project, host: str) -> bool:
    """Whether any of its hooks is there, even in a file that no longer parses."""
    try:
        return "waypost hook" in (files.read(project.root, HOOK_FILES[host]).text or "")
    except BadInput:
        return False
