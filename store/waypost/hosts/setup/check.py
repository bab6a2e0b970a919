"""What works of a host's set-up and what does not. Nothing here writes."""

import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from waypost.errors import BadInput
from waypost.hosts.hook_input import HOSTS
from waypost.hosts.setup import codex, files, json_text, layout, login_shell, permissions
from waypost.hosts.setup.install import has_declined
from waypost.hosts.setup.layout import Placed, Project
from waypost.hosts.setup.parts import SERVER, Hooks, Part
from waypost.operations import supervision
from waypost.session import Session
from waypost.system import git, gitdir
from waypost.system.agent_hosts import HOOK_FILES
from waypost.util.times import iso

State = Literal["ok", "todo", "broken"]
_Found = tuple[str, State, str]

_AGENTS_READ = 1000
_NEEDED_STAGES = ("start", "prompt", "tool", "stop", "end")
_FIRST_RUN = {
    "claude": "Start Claude Code here and trust the folder.",
    "codex": "Start Codex here, trust the project, then trust each Waypost hook in /hooks.",
    "gemini": "Start Gemini CLI here, trust the folder and accept its hooks.",
    "cursor": "Open this folder in Cursor, trust it, and enable the waypost server in its MCP settings.",
}


@dataclass(frozen=True, kw_only=True)
class Finding:
    """`todo` is a step that only the person can take. Unless all is `ok`, the message has the fix."""

    host: str
    subject: str
    state: State
    message: str


def installed_findings(cwd: str) -> tuple[Finding, ...]:
    """The findings for every host that is set up in this project."""
    project = layout.find_project(cwd)
    return tuple(one for host in HOSTS if layout.is_installed(project, host) for one in findings(cwd, host))


def findings(cwd: str, host: str) -> tuple[Finding, ...]:
    project = layout.find_project(cwd)
    found = [_program(), _store(project, host)]
    try:
        placed = layout.placed(project, host)
        if has_declined(project, host):
            placed = [(name, part) for name, part in placed if part.label != permissions.LABEL]
            found.append((permissions.LABEL, "ok", "Permissions were declined, so setup grants none."))
        found += [_part(project, host, one) for one in placed]
        if all(state != "broken" for _, state, _ in found[2:]):
            found += [*_overrides(project, host), *_unshared(project, placed), _fired(cwd, project, host)]
            found += [*_login_shell(), *_unnamed_root(project)] if host == "codex" else []
    except BadInput as error:
        found.append(("settings", "broken", error.message))
    return tuple(
        Finding(host=host, subject=subject, state=state, message=message)
        for subject, state, message in dict.fromkeys(found)
    )


def _program() -> _Found:
    if shutil.which("waypost"):
        return "program", "ok", "`waypost` is on PATH."
    message = "`waypost` is not on PATH, so the host cannot run it. Add its folder to PATH, or use pipx."
    return "program", "broken", message


def _login_shell() -> Iterator[_Found]:
    if not (path := shutil.which("waypost")):
        return
    shell, subject = login_shell.program(), "login shell"
    finds = login_shell.finds_waypost(shell)
    fix = login_shell.fix(shell, os.path.dirname(os.path.abspath(path)))
    about = f"Codex runs commands in your login shell, {shell},"
    if finds:
        yield subject, "ok", f"{about} which finds `waypost`."
    elif finds is None:
        yield subject, "todo", f"{about} which gave no answer. Try `{shell} -lc 'command -v waypost'`."
    else:
        yield subject, "todo", f"{about} which does not find `waypost`. {fix}"


def _unnamed_root(project: Project) -> Iterator[_Found]:
    if (shown := gitdir.as_text(str(project.store))) != str(project.store):
        yield (
            "sandbox access to the store",
            "todo",
            f"The path {shown} is not UTF-8, so Codex's writable_roots cannot hold it, and commands in the "
            "sandbox cannot reach the store. Rename that folder and run `waypost setup codex` again.",
        )


def _store(project: Project, host: str) -> _Found:
    if project.has_store:
        return "store", "ok", f"The store is in {project.store}."
    return "store", "broken", f"There is no store. Run `waypost setup {host}`."


def _part(project: Project, host: str, placed: Placed) -> _Found:
    name, part = placed
    try:
        file = files.read(project.root, name)
        with files.naming(file):
            is_whole = part.add(file.text or "") == file.text
            still_works = not is_whole and _still_works(part, file.text or "")
    except BadInput as error:
        return "settings", "broken", error.message
    if still_works and part.label == permissions.LABEL:
        fix = f"Run `waypost setup {host}` again, with --no-permissions to decline them."
        return part.label, "todo", f"Permissions are missing or outdated, so the host may ask more. {fix}"
    if still_works and isinstance(part, Hooks) and (missing := part.missing(file.text or "")):
        events = ", ".join(dict.fromkeys(hook.event for hook in missing))
        loss = ", so permission prompts miss the Inbox" * any(one.stage == "permission" for one in missing)
        return part.label, "todo", f"{name}: hooks lack {events}{loss}. Run `waypost setup {host}` again."
    if still_works:
        return part.label, "todo", f"{name}: {part.label} outdated. Run `waypost setup {host}` again."
    if not is_whole:
        return part.label, "broken", f"{name}: {part.label} missing. Run `waypost setup {host}`."
    if file.encoding != "utf-8":
        return "settings", "broken", f"{name} is {file.encoding.upper()}, but hosts read UTF-8. Save it so."
    return part.label, "ok", f"{name}: {part.label}."


def _still_works(part: Part, text: str) -> bool:
    """Whether a part that is not as `setup` would write it now does its job, as an earlier release's does."""
    if isinstance(part, Hooks):
        return all(f"waypost hook {stage}" in text for stage in _NEEDED_STAGES)
    return part.label == permissions.LABEL or part.strip(text) != text


def _overrides(project: Project, host: str) -> Iterator[_Found]:
    """The person's own settings that switch ours off."""
    if host == "codex":
        file = files.read(project.root, layout.CODEX_SETTINGS)
        with files.naming(file):
            roots = codex.writable_roots(file.text or "")
        if roots is not None and str(project.store) not in roots:
            yield (
                "sandbox access to the store",
                "broken",
                f"writable_roots in {file.name} replaces your own list, which has the store. "
                f"Move its entries to {layout.personal_codex_settings()}.",
            )
    for name in (HOOK_FILES[host], ".claude/settings.local.json") if host == "claude" else ():
        file = files.read(project.root, name)
        with files.naming(file):
            if json_text.load(file.text or "").get("disableAllHooks") is True:
                yield "hooks", "broken", f"{name} sets disableAllHooks. Take that out."
            if SERVER in (json_text.get(file.text or "", ["disabledMcpjsonServers"], list) or ()):
                yield "MCP server", "broken", f"{name} has {SERVER} in disabledMcpjsonServers. Take it out."


def _unshared(project: Project, placed: list[Placed]) -> Iterator[_Found]:
    real = dict.fromkeys(Path(os.path.realpath(project.root / name)) for name, _ in placed)
    names = [str(path.relative_to(project.root)) for path in real if path.is_relative_to(project.root)]
    root = str(project.root)
    if git.worktree_of(root) is None:
        return
    try:
        pending = [name for name in names if git.ask(root, "status", "--porcelain", "--ignored", "--", name)]
    except git.GitFailed as error:
        yield "worktrees", "todo", f"Whether the set-up is committed is unknown. {error.cause}"
        return
    if pending:
        yield "worktrees", "todo", f"Commit {', '.join(pending)}, so that new worktrees and clones have them."


def _fired(cwd: str, project: Project, host: str) -> _Found:
    if project.has_store:
        with Session.open(cwd) as session:
            for agent in session.run(supervision.agents, _AGENTS_READ):
                if agent.host == host and agent.hooked:
                    return "first run", "ok", f"Hooks have fired: {agent.name}, seen {iso(agent.last_seen)}."
    return "first run", "todo", f"No hook has fired yet. {_FIRST_RUN[host]}"
