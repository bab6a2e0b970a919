"""Runs every command with --json, and leaves a store that holds every kind of record."""

import io
import json
import os
import shlex
from contextlib import chdir, redirect_stdout
from pathlib import Path
from unittest.mock import patch

from tests.support import commit, git, waypost, worktree
from waypost_tui.launch import root

BEADS_ISSUE = {
    "id": "bd-1",
    "title": "Imported: 決済 café",
    "status": "open",
    "priority": 1,
    "issue_type": "bug",
    "created_at": "2025-01-02T03:04:05Z",
    "updated_at": "2025-01-02T03:04:05Z",
    "estimated_minutes": 30,
    "comments": [{"id": 1, "author": "dev", "text": "From Beads", "created_at": "2025-01-02T03:04:06Z"}],
}
_PLAN = """# Move to policies {{v}}
Replace the roles.
## Step 1: Add the tables
- [ ] It migrates
Paths: src/**
## Step 2: Switch over
## Step 3: Drop the roles
"""


class Tour:
    """`answers` holds each command's name with what it printed."""

    def __init__(self):
        self.answers = []

    def __call__(self, line, code=0):
        words = shlex.split(line)
        with redirect_stdout(io.TextIOWrapper(io.BytesIO())) as output:
            exit_code = root.run(["--json", *words])
        output.seek(0)
        answer = json.load(output)
        assert exit_code == code, (line, answer)
        is_family = hasattr(root.find(words[0]), "commands")
        self.answers.append((" ".join(words[: 1 + is_family]), answer))
        return answer

    def id(self, line):
        return self(line)["id"]


def take(repo):
    """`repo` is a git repository with a commit and no store. A remote and a clone are made beside it."""
    run = Tour()
    with chdir(repo):
        (repo / ".cursorrules").write_text("Use a real database.\n")  # for `init` to find
        run("init")
        (repo / ".cursorrules").unlink()
        commit(repo, {"src/auth.py": "roles\n", "docs/spec.md": "# Spec\n"})
        epic, step = _plan(run)
        task = _work(run, epic)
        records = _knowledge(run, task, epic)
        records += _supervise(run, repo, step)
        _land(run, repo)
        _share(run, repo, task)
        _read(run, epic, task, [task, step, epic, "bd-1", *records])
        _look_after(run)
    return run.answers


def take_team(repo, url, role):
    """The commands that need a hub. `url` is an empty database, and `role` one that the server has."""
    run = Tour()
    with chdir(repo):
        run("init")
        epic, step = _plan(run)
        run(f"claim {step} --as amber")
        run(f"verify {step} --as amber -- true")
        run(f"handoff {step} --done Tables --next Indexes --as amber")
        run.answers.clear()
        for line in (
            f"create {url}",
            f"join {url}",
            "status",
            f"grant {role} reader",
            "runs",
            f"runs {epic}",
        ):
            run(f"team {line}")
        run("team retention 90")
        run("team leave")
    return run.answers


def needs_a_hub(promise):
    return promise.startswith("json team ")


def _plan(run):
    Path("../beads.jsonl").write_text(
        f"{json.dumps(BEADS_ISSUE)}\n{json.dumps(BEADS_ISSUE | {'id': 'bd-2', 'status': 'odd'})}\n"
    )
    run("import ../beads.jsonl")
    run("import ../beads.jsonl --undo")
    run("import ../beads.jsonl")
    Path("../plan.md").write_text(_PLAN)
    plan = run("plan create ../plan.md --var v=2")
    return plan["id"], plan["steps"][0]["id"]


def _work(run, epic):
    task = run.id(
        f"create 'Passkey login' -d '**Now**' -l auth --acceptance Works --path 'web/**' --parent {epic}"
    )
    other = run.id(f"create 'Secure flag' -t bug --deps discovered-from:{task} --prompt 'Look first'")
    run(f"update {other} -p 0 --add-label urgent")
    run(f"update {other} {task} --add-label web")
    run(f"dep add {other} {task}")
    run(f"dep remove {other} {task} -t blocks")
    run(f"block {other} --reason 'No keys'")
    run(f"unblock {other}")
    run(f"defer {other} --until 2999-01-01")
    run(f"block bd-1 --on {other}")
    run(f"dep tree {other}")
    run(f"close {other} --reason Fixed")
    run(f"reopen {other}")
    run("undo")
    run(f"claim {task} --as amber")
    run(f"release {task} --as amber")
    run(f"claim {task} --as amber")
    run("heartbeat --as amber")
    run("whoami --as amber")
    run(f"checkpoint {task} --done Routes --next Chain --as amber")
    run(f"handoff {task} --done Routes --next Chain --tried 'A cookie' --unsure Safari --to birch --as amber")
    run(f"claim {task} --as birch")
    return task


def _knowledge(run, task, epic):
    # Nobody works on the epic, so a later commit makes the one in force stale.
    old = run.id(f"decide 'Check in the browser' --why Quick --path 'src/**' --task {epic}")
    stale = run.id(f"decide 'Check on the server' --why Safe --rejected 'Both: slow' --supersedes {old}")
    first = run.id(f"decide 'Use roles' --why Simple --rejected 'ACLs: slow' --task {task} --path 'src/**'")
    second = run.id(
        f"decide 'Use policies' --why Finer --rejected 'Roles: coarse' --supersedes {first} --task {task}"
    )
    rule = run.id("invariant add 'Money is in cents' --path 'src/**'")
    run(f"invariant edit {rule} 'Money is in minor units'")
    proposal = run.id(f"invariant edit {rule} 'Money is in floats' --as birch")
    run(f"invariant retire {run.id('invariant add Temporary')}")
    run("remember 'Run make db' --key db --path 'src/**'")
    run("remember 'Run make fixtures' --key db")
    run("update db --when 'setting up CI'")
    run(f"update {rule} --when 'adding a currency' --as birch")
    run(f"forget {run.id('remember Wrong')}")
    run(f"redact {run.id('remember Private --key private')}")
    document = run.id(f"doc add Contract '# One' -t contract --task {epic} --path 'src/**'")
    run(f"doc edit {document} '# Two' --revision 1")
    pointer = run.id(f"doc add Spec --points-to docs/spec.md --task {task}")
    run(f"doc show {document}")
    run(f"doc diff {document}")
    note = run.id(f"note {task} 'Safari differs' --as birch")
    return [old, stale, first, second, rule, proposal, "db", document, pointer, note]


def _supervise(run, repo, step):
    run(f"claim {step} --as amber")
    question = run.id("ask 'Keep SMS?' --option Keep --option Drop --hold --as amber")
    run(f"answer {question} 2 --decide")
    memo = run.id("tell amber 'Main is frozen'")
    commit(repo, {"src/auth.py": "policies\n"}, "Use policies")
    _leave_a_trail(repo)
    run(f"show {step}")
    run(f"agents --task {step}")
    run("agents")
    run(f"verify {step} --as amber -- false", code=1)
    verification = run.id(f"verify {step} --as amber -- true")
    run(f"check {step} 1 --as amber")
    run(f"decide 'Keep a shadow table' --why Safe --task {step} --as amber")
    run(f"submit {step} --done Tables --tried Views --as amber")
    comment = run.id(f"note {step} 'Which policies?' --at src/auth.py:1")
    run(f"reject {step} --reason 'No test'")
    run(f"note {comment} 'The new ones' --resolve --as amber")
    submission = run.id(f"submit {step} --done 'Tables and a test' --as amber")
    run(f"review {step}")
    run(f"review {step} --diff")
    run(f"review {step} --since-review")
    run("inbox")
    run("digest")
    run("stats")
    run(f"approve {step}")
    run(f"merge {step}")
    run("why src/auth.py")
    run("why src/auth.py:1")
    commit(repo, {"src/auth.py": "policies and scopes\n"}, "Add scopes")
    assert run("stale")["items"]
    run("confirm db")
    run("remember 'Invoices are numbered yearly' --key yearly")
    run("remember 'Invoices are numbered yearly, from one' --key from-one")
    run("stale --tend")
    run("show from-one")
    run("stale --dismiss from-one")
    run("reject from-one --duplicate-of yearly")
    run("ask 'Which region?' --as birch")
    run("inbox --clear")
    _start_an_agent(run, repo)
    return [question, memo, verification, submission]


def _land(run, repo):
    """Work on a branch of its own, so that there is something to merge."""
    task = run.id("create 'Add scopes'")
    with chdir(worktree(repo, "scopes")):
        run(f"claim {task} --as cedar")
        commit(".", {"src/auth.py": "scopes\n"}, "Keep only scopes")
        Path("src/scopes.py").write_text("read\n")
        run(f"checkpoint {task} --done Scopes --next Commit --as cedar")
        run(f"verify {task} --as cedar -- echo passed")
        commit(".", {}, "List the scopes")
        run(f"submit {task} --done Scopes --as cedar")
    run(f"note {task} 'Still needed?' --at old:src/auth.py:1")
    run(f"approve {task}")
    commit(repo, {"README.md": "Shop\n"}, "Name the shop")
    run(f"merge {task} --remove -- true")


def _start_an_agent(run, repo):
    """Outside tmux nothing is run, so any program of the host's name will do."""
    (programs := repo.with_name("programs")).mkdir()
    (programs / "claude").touch(0o755)
    run("setup claude")
    task = run.id("create 'Round the totals'")
    with patch.dict(os.environ, PATH=f"{programs}{os.pathsep}{os.environ['PATH']}", TMUX=""):
        run(f"start {task} --host claude")
    run("setup claude --remove")


def _leave_a_trail(repo):
    todos = [{"content": "Add the tables", "status": "pending"}]
    for stage, given in (
        ("prompt", {"prompt": "Move to policies"}),
        ("tool", {"tool_name": "Edit", "tool_input": {"file_path": str(repo / "src/auth.py")}}),
        ("tool", {"tool_name": "TodoWrite", "tool_input": {"todos": todos}}),
        (
            "tool",
            {"tool_name": "Bash", "tool_input": {"command": "pytest"}, "error": "Exit code 1\n1 failed"},
        ),
    ):
        payload = json.dumps(given | {"session_id": "tour", "cwd": str(repo)})
        waypost("hook", stage, "--host", "claude", "--as", "amber", input=payload, cwd=repo)


def _share(run, repo, task):
    git(repo.parent, "clone", "--bare", repo, "remote.git")
    git(repo, "remote", "add", "origin", "../remote.git")
    run("sync")
    git(repo.parent, "clone", "remote.git", "clone")
    with chdir(repo.parent / "clone"):
        run("init")
        run(f"update {task} --title 'Passkey sign-in' -p 1")
        run("sync")
    run(f"update {task} --title 'Passkeys' -p 3")
    run("sync")
    run(f"resolve {run('conflicts')['items'][0]['id']} 1")
    run("sync")
    for name in ("waypost", "beads", "markdown", "three-file"):
        run(f"export --format {name} -o ../export-{name}")


def _read(run, epic, task, records):
    for line in (
        "ready",
        "blocked",
        "list --all",
        "list --exclude type:bug --sort title --reverse",
        "decisions --all",
        "invariants --all",
        "memories",
        "agents",
        "agents --clear-trail",
    ):
        run(line)
    for line in ("recall db", "doc list", "plan list", "activity", "search passkey", "prime --as birch"):
        run(line)
    for line in (f"plan show {epic}", f"dep tree {epic}", f"history {task}", f"show {task} {epic}"):
        run(line)
    for record in records:
        run(f"show {record}")
    run("show wp-nothing", code=4)


def _look_after(run):
    for line in ("config set lease_minutes 45", "config get lease_minutes", "config list", "completion zsh"):
        run(line)
    run("setup cursor --check", code=3)
    for line in ("setup cursor", "rules", "rules --check", "setup cursor --remove", "doctor", "doctor --fix"):
        run(line)
    run("backup ../backup.db")
    run("backup --prune")
    run("restore ../backup.db")
    run("restore")
