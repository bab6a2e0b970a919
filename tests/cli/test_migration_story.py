"""Three agents in turn move a shop from roles to policies. Each knows only what Waypost tells it.

An agent is handed no id, path or command: it reads them from its briefing, and the code from the spec.
"""

import re
import shlex
import sys

from tests.support import commit, git

SPEC = """# Policies

## policies.py
```
GRANTS = {"admin": {"read", "refund"}, "clerk": {"read"}}
```
## engine.py
```
from policies import GRANTS
def allowed(user, action): return action in GRANTS[user]
```
## handlers.py
```
from engine import allowed
def refund(user): return allowed(user, "refund")
```
## roles.py
```
```
## README
```
Grant actions in policies.py.
```
"""
STEPS = (
    ("Add the policies", "policies.py", "import policies"),
    ("Write the engine", "engine.py", "import engine; assert not engine.allowed('guest', 'read')"),
    ("Switch the handlers", "handlers.py", "import handlers as h; assert h.allowed and h.refund('admin')"),
    ("Empty the roles", "roles.py", "import roles; assert not hasattr(roles, 'ADMINS')"),
    ("Document it", "README", "assert 'policies' in open('README').read()"),
)
PLAN = "# Move from roles to policies\n\nLock nobody out.\n\nRead: spec.md\n" + "".join(
    f"\n## Step {number}: {title}\n\nWrite the file as the spec has it.\n\n"
    f'- [ ] `python -Bc "{check}"` passes\n\nPaths: {path}\n'
    for number, (title, path, check) in enumerate(STEPS, 1)
)


def found(pattern, text):
    match = re.search(pattern, text, re.MULTILINE)
    assert match, f"{pattern} is not in:\n{text}"
    return match[1]


class Agent:
    def __init__(self, name, cli, repo):
        self.name, self.cli, self.repo = name, cli, repo

    def __call__(self, *arguments, code=0):
        ran = self.cli("--as", self.name, *arguments)
        assert ran.code == code, ran
        return ran.out + ran.err

    def claim(self):
        self.briefing = self("claim", "--next")
        self.task = found(r"^Claimed (\S+):", self.briefing)
        self.path = found(r"^  Paths: (\S+)", self.briefing)

    def write(self):
        spec = (self.repo / found(r"Read first: .* the file (\S+)\.$", self.briefing)).read_text()
        code = found(rf"(?s)## {self.path}\n```\n(.*?)```", spec)
        commit(self.repo, {self.path: code}, f"Write {self.path}")

    def verify(self, code=0):
        arguments = shlex.split(found(r"\[ \] `python (.*)` passes", self.briefing))
        return self("verify", self.task, "--", sys.executable, *arguments, code=code)

    def finish(self):
        self.verify()
        assert "unmet criteria" in self("close", self.task, code=3)
        self("check", self.task, 1)
        return self("close", self.task, "--reason", f"{self.path} is in place")

    def take_a_step(self):
        self.claim()
        self.write()
        return self.finish()


def test_three_agents_carry_a_migration_through(cli, repo):
    old = {"roles.py": "ADMINS = {'admin'}\n", "handlers.py": "from roles import ADMINS\n"}
    commit(repo, old | {"spec.md": SPEC})
    cli("--as", "elder", "decide", "Handlers check roles", "--why", "Two roles", "--path", "handlers.py")
    plan = found(r"plan (wp-\w+)", cli.text("plan", "create", "-", stdin=PLAN.encode()))

    # The spec's engine forgets strangers. Amber's context ends at the failure.
    amber = Agent("amber", cli, repo)
    amber.take_a_step()
    amber.claim()
    assert "Lock nobody out" in amber.briefing
    assert "policies.py is in place" in amber.briefing
    amber.write()
    assert "KeyError: 'guest'" in amber.verify(code=1)
    amber("handoff", amber.task, "--done", "Wrote it", "--next", "Replace `[user]` with `.get(user, ())`")

    birch = Agent("birch", cli, repo)
    birch.claim()
    assert re.search(r"(?s)Failed \(exit 1\).*KeyError: 'guest'", birch.briefing)
    wrong, right = re.findall("`(.*?)`", found(r"Next \(handoff by amber.*?\): (.*)", birch.briefing))
    commit(repo, {birch.path: (repo / birch.path).read_text().replace(wrong, right)}, "Refuse strangers")
    assert "Handlers check roles" not in birch.finish()
    # Birch is told what its next step outdates, and stops without acting on that.
    assert "Handlers check roles" in birch.take_a_step()

    coral = Agent("coral", cli, repo)
    briefing = coral("prime")
    outdated = found(r"^- (\S+) .*\n(?:  .*\n)*?  May be stale: .* Write handlers.py", briefing)
    coral("decide", "Ask the policy engine", "--why", "Roles are going", "--supersedes", outdated)
    coral.take_a_step()
    coral.take_a_step()

    assert cli.text("stale") == "Nothing is stale.\n"
    assert [one["choice"] for one in cli.json("decisions")["items"]] == ["Ask the policy engine"]
    assert cli.ids("list") == [plan]
    history = cli.text("show", amber.task)
    assert re.search(r"(?s)Passed: .*run by birch.*Failed before.*Failed.*run by amber", history)
    assert git(repo, "status", "--porcelain") == ""
