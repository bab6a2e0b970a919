"""What `setup` and `rules` write for every host, into files that already hold the person's own settings."""

import os
from unittest.mock import patch

HOSTS = ("claude", "codex", "gemini", "cursor")
_PROJECT = "$REPO"
_OWN = {
    ".claude/settings.json": '{\n  "permissions": {"allow": ["Bash(make *)"], "deny": []},\n  "hooks": '
    '{"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}], "PreCompact": []}\n}\n',
    ".mcp.json": '{"mcpServers": {"db": {"command": "db"}}}\n',
    "CLAUDE.md": "# Shop",
    ".codex/hooks.json": "{}\n",
    ".codex/config.toml": '# ours\n[mcp_servers.db]\ncommand = "db"\n',
    "../codex/config.toml": 'model = "o"\n',
    "AGENTS.md": "Be kind.\n",
    ".gemini/settings.json": '// ours\n{"policyPaths": [], "ui": {}}\n',
    ".cursor/hooks.json": '{\n  "version": 1,\n  "hooks": {"stop": [{"command": "say done"}]}\n}\n',
}


def codex_home(repo):
    return str(repo.with_name("codex"))


def capture(repo, run):
    """The files before and after. `repo` holds only a store, and `run(line)` runs a command there."""
    write(repo, _OWN)
    with patch.dict(os.environ, CODEX_HOME=codex_home(repo)):
        run("rules")
        before = read(repo)
        for host in HOSTS:
            run(f"setup {host}")
    return {"before": before, "after": read(repo)}


def read(repo):
    paths = [path for path in repo.rglob("*") if ".git" not in path.parts]
    paths += [repo / ".git/waypost/setup.json", *repo.with_name("codex").iterdir()]
    return {
        os.path.relpath(path, repo): _portable(path.read_text(), repo)
        for path in sorted(paths)
        if path.is_file()
    }


def write(repo, files):
    for name, text in files.items():
        (repo / name).parent.mkdir(parents=True, exist_ok=True)
        (repo / name).write_text(
            text.replace(f"{_PROJECT}/..", str(repo.parent)).replace(_PROJECT, str(repo))
        )


def _portable(text, repo):
    return text.replace(str(repo), _PROJECT).replace(str(repo.parent), f"{_PROJECT}/..")
