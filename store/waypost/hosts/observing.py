"""What a hook's input shows of an agent's work, in the one shape that the trail takes from every host.

The tool hook loads this, so it stays light, and reads only the ends of a long output.
"""

import os

from waypost.system import transcripts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Observation = dict[str, Any]

_EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit", "replace", "write_file", "StrReplace")
_SHELLS = ("Bash", "Shell", "run_shell_command")
_TODO_LISTS = ("TodoWrite", "update_plan", "write_todos")
_READERS = (
    "Read",
    "NotebookRead",
    "ReadFile",
    "read_file",
    "read_many_files",
    "view_image",
    "Grep",
    "Delete",
)
_MOST_TOUCHED = 40
_TEST_RUNNERS = frozenset(
    ("pytest", "py.test", "unittest", "tox", "nox", "jest", "vitest", "mocha", "rspec", "phpunit", "ctest")
)
# These run tests when `test` or `check` is among their arguments.
_BUILD_TOOLS = frozenset(
    ("make", "just", "npm", "pnpm", "yarn", "bun", "deno", "cargo", "go", "mvn", "gradle", "gradlew",
     "dotnet", "mix", "swift", "rake", "rails", "bazel", "zig", "playwright", "manage.py", "node")
)  # fmt: skip
_TEST_TARGETS = ("test", "--test", "check", "nextest")
# Where there is no exit code to go by, a line near the end that begins so means that the command failed.
_FAILURE_STARTS = (
    "FAILED", "FAIL\t", "FAIL ", "--- FAIL", "Traceback (most", "npm ERR!", "npm error", "make: ***",
    "test result: FAILED", "error: test failed", "error: could not compile", "BUILD FAILED", "Failed!",
    "[INFO] BUILD FAILURE", "FAILURES!", "not ok ",
)  # fmt: skip
# So does a test run's count, such as "1 failed" or "2 errors".
_FAILURE_COUNTS = ("failed", "failing", "fail", "failure", "failures", "error", "errors")
_ENDING = 6_000
_RAW_ENDING = 30_000  # with its colours and progress bars
_LONGEST_PLAN = 20_000


def observe(stage: str, given: "dict[str, Any]", event: str) -> "list[Observation]":
    """Whatever the input has that the trail keeps. Input of another shape gives nothing."""
    if stage == "tool":
        return _of_tool(_text(given, "tool_name"), _part(given, "tool_input"), given)
    if stage == "permission":
        return _said("request", _requested(given))
    if stage == "prompt":
        from waypost.operations.idling import WAKE_UP

        # Gemini puts what our own hooks said in front, and notices and wake-ups come as prompts too.
        prompt = _text(given, "prompt").rpartition("</hook_context>")[2].strip()
        return _said(
            "prompt", "" if prompt.startswith(("<task-notification>", WAKE_UP)) else prompt
        ) + _transcript(given)
    if stage == "start":
        is_compacted = given.get("source") == "compact"
        written = transcripts.summary(_text(given, "transcript_path")) if is_compacted else ""
        return _said("summary", written) + _transcript(given)
    message = _text(given, "last_assistant_message", "prompt_response")
    if summary := _text(given, "compact_summary") or (message.lstrip().startswith("<summary>") and message):
        return _said("summary", summary.rpartition("<summary>")[2].partition("</summary>")[0])
    is_own = given.get("agent_type") != "" and event != "StopFailure"  # not a helper's, nor the API's
    return _said("message", message[-_ENDING:] if stage == "stop" and is_own else "")


def touched(tool: str, asked: "dict[str, Any]", cwd: str, host: str) -> "tuple[list[str], list[Observation]]":
    """The files that a tool read or changed, and the edits of a shell command, which `observe` cannot see."""
    edits = []
    if tool in _SHELLS:
        from waypost.hosts.shell_files import Touched

        folder = _text(asked, "workdir", "dir_path", "directory", "working_directory", "cwd").replace(
            "\0", ""
        )
        found = Touched(_text(asked, "command"), os.path.join(cwd, folder), may_have_moved=host == "claude")
        files = sorted(found.files, key=lambda path: not found.files[path])
        edits = [one | {"by_shell": True} for one in _edits([path for path in files if found.files[path]])]
    elif tool == "apply_patch":
        files = _patched(asked)
    elif tool in _EDITORS or tool in _READERS:
        many = asked.get("include", asked.get("paths"))
        files = [_text(asked, "file_path", "notebook_path", "absolute_path", "target_file", "path")]
        files += [one for one in many if isinstance(one, str)] if isinstance(many, list) else ()
    else:
        return [], []
    named = [path for path in files[:_MOST_TOUCHED] if path.isprintable() and 0 < len(path) < 1000]
    return [path for path in named if not os.path.isdir(os.path.join(cwd, path))], edits


def _requested(given: "dict[str, Any]") -> str:
    """What a permission prompt asks for: a command, or a tool with its file or address."""
    tool, asked = _text(given, "tool_name"), _part(given, "tool_input") or _part(given, "details")
    if tool == "apply_patch":
        return " ".join(("Edit", *_patched(asked)[:5]))
    path = _text(asked, "file_path", "notebook_path", "fileName", "url")
    what = tool or _text(asked, "toolDisplayName") or ("Edit" if path else _text(asked, "title"))
    return _text(asked, "command") or f"{what} {path.removeprefix(_text(given, 'cwd') + os.sep)}"


def _patched(asked: "dict[str, Any]") -> list[str]:
    from waypost.hosts.shell_files import patched

    return patched(_text(asked, "command"))


def _transcript(given: "dict[str, Any]") -> "list[Observation]":
    """Where the host writes down what the agent says. A subagent is given its parent's file."""
    path = _text(given, "transcript_path")
    is_usable = path.startswith("/") and path.endswith(".jsonl") and len(path) < 4096
    return [{"kind": "transcript", "file": path}] if is_usable and not given.get("agent_id") else []


def _of_tool(tool: str, asked: "dict[str, Any]", given: "dict[str, Any]") -> "list[Observation]":
    response = _part(given, "tool_response")
    if tool in _SHELLS:
        return _command(_text(asked, "command"), given)
    if given.get("error") or response.get("error"):
        return []
    if tool in _EDITORS:
        return _edits([_text(asked, "file_path", "notebook_path", "path")])
    if tool == "apply_patch":
        return _edits(_patched(asked))
    if tool in _TODO_LISTS and isinstance(todos := asked.get("todos", asked.get("plan")), list):
        items = [(_text(one, "content", "step", "description"), _text(one, "status")) for one in todos[:100]]
        return [{"kind": "todos", "items": [item for item in items if item[0]]}]
    if tool in ("TaskCreate", "TaskUpdate"):
        key = _text(asked, "taskId") or _text(_part(response, "task"), "id")
        state = _text(asked, "status") or "pending" * (tool == "TaskCreate")
        return [{"kind": "todo", "id": key, "text": _text(asked, "subject"), "state": state}]
    if tool == "ExitPlanMode":
        return _said("plan", _text(response, "plan"))
    if tool == "exit_plan_mode":
        return _said("plan", _plan_in(_text(response, "returnDisplay").partition("Plan approved: ")[2]))
    return []


def _command(command: str, given: "dict[str, Any]") -> "list[Observation]":
    response = given.get("tool_response")
    code: int | None = 0
    if error := _text(given, "error"):  # Claude Code
        first, _, rest = error[:100].partition("\n")
        code = _number(first.removeprefix("Exit code "))
        output = (error if code is None else error[len(first) + 1 :] if rest else "")[-_RAW_ENDING:]
    elif isinstance(response, dict) and "llmContent" in response:  # Gemini
        _, marked, rest = _text(response, "llmContent")[-200:].rpartition("\nExit Code: ")
        error = _text(_part(response, "error"), "message")
        code = _number(rest.partition("\n")[0]) if marked or error else 0
        output = (_text(response, "returnDisplay") or _text(response, "llmContent"))[-_RAW_ENDING:]
    elif isinstance(response, dict):
        output = "\n".join(_text(response, name)[-_RAW_ENDING:] for name in ("stdout", "stderr"))
    else:  # Codex gives the output alone
        code = transcripts.exit_code(_text(given, "transcript_path"), _text(given, "tool_use_id"))
        output = _text(given, "tool_response", "tool_output")[-_RAW_ENDING:]
    if "\x1b" in output or "\r" in output:
        from waypost.util.text import plain_output

        output = plain_output(output)
    is_test = _is_test(command)
    # A pipe into `tail`, or a command that follows, hides a test run's exit code.
    if is_test and code == 0 and any(sign in command.strip() for sign in "|;\n"):
        code = None
    failed = bool(error or code or (code is None and _shows_failure(output[-_ENDING:], is_test=is_test)))
    run = {"command": command, "exit_code": code or (None if failed else code), "failed": failed}
    return [{"kind": "command", **run, "output": output[-_ENDING:], "is_test": is_test}] if command else []


def _shows_failure(output: str, *, is_test: bool) -> bool:
    lines = [line.strip() for line in output.rstrip().split("\n")[-30:]]
    if any(line == "FAIL" or line.startswith(_FAILURE_STARTS) for line in lines):
        return True
    for line in lines[-12:] if is_test else ():
        words = [word.strip(",;.()") for word in line.split()]
        for place, word in enumerate(words[1:]):
            if word in _FAILURE_COUNTS and _number(words[place]):
                return True
    return False


def _is_test(command: str) -> bool:
    for part in command[:2000].replace("&&", ";").replace("|", ";").replace("\n", ";").split(";"):
        words = [word.rpartition("/")[2] for word in part.split() if "=" not in word][:6]
        if words[:1] in (["git"], ["grep"], ["rg"], ["echo"], ["cat"], ["which"]) or "install" in words:
            continue
        is_target = any(word.partition(":")[0] in _TEST_TARGETS for word in words)
        if _TEST_RUNNERS.intersection(words) or (is_target and _BUILD_TOOLS.intersection(words)):
            return True
    return False


def _plan_in(path: str) -> str:
    """Gemini names the file that holds the approved plan."""
    try:
        with open(path if path.endswith(".md") else "", errors="replace") as file:
            return file.read(_LONGEST_PLAN)
    except (OSError, ValueError):
        return ""


def _edits(paths: list[str]) -> "list[Observation]":
    return [{"kind": "edit", "path": path} for path in paths[:200] if path and "\0" not in path]


def _said(kind: str, text: str) -> "list[Observation]":
    return [{"kind": kind, "text": text}] if text.strip() else []


def _number(text: str) -> int | None:
    return int(text) if text.isascii() and text.isdecimal() and len(text) < 10 else None


def _part(given: "dict[str, Any]", key: str) -> "dict[str, Any]":
    return part if isinstance(part := given.get(key), dict) else {}


def _text(given: object, *keys: str) -> str:
    """The first of these keys that holds text."""
    values = (given.get(key) for key in keys) if isinstance(given, dict) else ()
    return next((value for value in values if isinstance(value, str) and value), "")
