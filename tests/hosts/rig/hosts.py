"""Each real host, in an environment built from nothing: a scratch HOME, no login, and only our model."""

import contextlib
import json
import os
import shlex
import signal
import subprocess
import tempfile
import threading
from pathlib import Path

import tomlkit

from tests.hosts.rig.wire import Use
from tests.support import WAYPOST

_PACKAGES = ("@anthropic-ai/claude-code", "@openai/codex", "@google/gemini-cli")
_KEY = "not-a-key-only-the-scripted-model-sees-it"
_PATIENCE_SECONDS = 180


def install(prefix):
    subprocess.run(["npm", "install", "--prefix", prefix, "--no-audit", "--no-fund", *_PACKAGES], check=True)


class Host:
    """`environ` and the files in `home` are all that it takes to start the host, in a terminal too.

    Each host spells the model's calls, `shell(command)` and `create(name, line)`, and has `allow(*commands)`,
    by which the person lets it write files and run these commands unasked.
    """

    name: str
    end_of_turn = "Stop"
    personal_hooks: str

    def __init__(self, prefix, home, repo, url):
        self.home, self.repo, self._process = home, repo, None
        folders = (Path(WAYPOST).parent, Path(prefix).resolve() / "node_modules/.bin", os.environ["PATH"])
        path = os.pathsep.join(map(str, folders))
        (home / "tmp").mkdir()
        self.environ = {
            "HOME": str(home),
            "TMPDIR": str(home / "tmp"),
            "PATH": path,
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
            **dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"), url),
            "NO_PROXY": "127.0.0.1",
        }
        # A login shell, which Codex uses, may reset PATH.
        self._write(".profile", f"export PATH={shlex.quote(path)}\n")
        self._configure(url)

    def run(self, *command, cwd=None):
        """Run a command in the host's environment, and leave nothing of its process group behind."""
        with tempfile.TemporaryFile("w+", errors="replace") as output:
            self._process = subprocess.Popen(
                command,
                cwd=cwd or self.repo,
                env=self.environ,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
            try:
                self._process.wait(_PATIENCE_SECONDS)
            finally:
                self.kill()
            output.seek(0)
            return subprocess.CompletedProcess(command, self._process.wait(), output.read())

    def kill(self):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)

    def prompt(self, text, *options, cwd=None):
        """One session without the host's interface."""
        return self.run(*self._headless(text), *options, cwd=cwd)

    def set_hook(self, event, command):
        """The one hook of the person's own, beside the project's."""
        groups = [{"hooks": [{"type": "command", "command": command}]}]
        self._extend(self.personal_hooks, hooks={event: groups})

    def trust_hooks(self):
        """Most hosts trust the hooks of a trusted folder."""

    def shut_down(self):
        """End what outlives the host's windows."""

    def _extend(self, name, **settings):
        file = self.home / name
        self._write(name, json.dumps((json.loads(file.read_text()) if file.exists() else {}) | settings))

    def _write(self, name, text):
        (self.home / name).parent.mkdir(parents=True, exist_ok=True)
        (self.home / name).write_text(text)


class Claude(Host):
    name = "claude"
    personal_hooks = ".claude/settings.json"

    def _configure(self, url):
        quiet = ("TELEMETRY", "ERROR_REPORTING", "AUTOUPDATER")
        self.environ |= {f"DISABLE_{what}": "1" for what in quiet}
        self.environ |= {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
        self.environ |= {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": _KEY}
        state = {
            "projects": {str(self.repo): {"hasTrustDialogAccepted": True}},
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [_KEY[-20:]]},
        }
        self._write(".claude.json", json.dumps(state))

    def _headless(self, text):
        return "claude", "-p", text

    def allow(self, *commands):
        rules = ["Write", *(f"Bash({command} *)" for command in commands)]
        self._extend(".claude/settings.json", permissions={"allow": rules})

    def shell(self, command):
        return Use("Bash", {"command": command})

    def create(self, name, line):
        return Use("Write", {"file_path": str(self.repo / name), "content": f"{line}\n"})


class Codex(Host):
    name = "codex"
    personal_hooks = ".codex/hooks.json"

    def _configure(self, url):
        provider = {"name": "scripted", "base_url": f"{url}/v1", "wire_api": "responses"}
        settings = {
            "model": "gpt-5.5",  # it calls tools directly, where the default model writes a script
            "model_provider": "scripted",
            "model_providers": {"scripted": provider},
            "check_for_update_on_startup": False,
            "notice": {"model_migrations": {"gpt-5.5": "gpt-6-sol"}},  # or its interface opens on an offer
            "analytics": {"enabled": False},
            "feedback": {"enabled": False},
            "features": dict.fromkeys(("plugins", "apps", "daemon_updates"), False),
            # Or else the scratch repository would be writable just for being in a temporary folder.
            "sandbox_workspace_write": {"exclude_slash_tmp": True, "exclude_tmpdir_env_var": True},
            "projects": {str(self.repo): {"trust_level": "trusted"}},
        }
        self._write(".codex/config.toml", tomlkit.dumps(settings))
        self._write(".codex/app-server-daemon/settings.json", '{"updater": {"autoUpdateEnabled": false}}')

    def _headless(self, text):
        return "codex", "exec", text

    def allow(self, *commands):
        """These then run outside the sandbox."""
        rules = (f'prefix_rule(pattern = {json.dumps(one.split())}, decision = "allow")' for one in commands)
        self._write(".codex/rules/default.rules", "\n".join(rules))

    def shell(self, command):
        return Use("exec_command", {"cmd": command})

    def create(self, name, line):
        return Use("apply_patch", f"*** Begin Patch\n*** Add File: {name}\n+{line}\n*** End Patch\n")

    def shut_down(self):
        self.run("codex", "app-server", "daemon", "stop")

    def list_hooks(self):
        """The hooks as Codex parsed them, with its warnings and errors."""
        messages = (
            {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "check", "version": "1"}}},
            {"method": "initialized"},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(self.repo)]}},
        )
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(["codex", "app-server"], env=self.environ, text=True, **pipes) as server:
            watchdog = threading.Timer(_PATIENCE_SECONDS, server.terminate)
            watchdog.start()
            try:
                server.stdin.writelines(json.dumps(message) + "\n" for message in messages)
                server.stdin.flush()
                reply = next(one for one in map(json.loads, server.stdout) if one.get("id") == 2)
            finally:
                watchdog.cancel()
                server.terminate()
        return reply["result"]["data"][0]

    def trust_hooks(self):
        """What the person does in `/hooks`."""
        state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in self.list_hooks()["hooks"]}
        settings = tomlkit.parse((self.home / ".codex/config.toml").read_text())
        settings["hooks"] = {"state": state}
        self._write(".codex/config.toml", tomlkit.dumps(settings))


class Gemini(Host):
    name = "gemini"
    end_of_turn = "AfterAgent"
    personal_hooks = ".gemini/settings.json"

    def _configure(self, url):
        self.environ |= {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": _KEY}
        self.environ |= {"GEMINI_TELEMETRY_ENABLED": "false", "NO_UPDATE_NOTIFIER": "1"}
        settings = {
            "model": {"name": "gemini-2.5-pro"},  # or else it asks a model which model to ask
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
        }
        self._write(".gemini/settings.json", json.dumps(settings))
        self._write(".gemini/trustedFolders.json", json.dumps({str(self.repo): "TRUST_FOLDER"}))

    def _headless(self, text):
        return "gemini", "-p", text

    def allow(self, *commands):
        tools = [{"toolName": "write_file"}, {"toolName": "run_shell_command", "commandPrefix": commands}]
        rules = [{**tool, "decision": "allow", "priority": 1} for tool in tools]
        self._write(".gemini/policies/work.toml", tomlkit.dumps({"rule": rules}))

    def shell(self, command):
        return Use("run_shell_command", {"command": command})

    def create(self, name, line):
        return Use("write_file", {"file_path": name, "content": f"{line}\n"})


HOSTS = {host.name: host for host in (Claude, Codex, Gemini)}
