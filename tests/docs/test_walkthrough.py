"""The walk-through's commands run in one shell, and print what the page shows."""

import os
import re
import subprocess
from pathlib import Path

from tests.docs.reference import ROOT
from tests.support import WAYPOST

_STEP = re.compile(r"^```sh\n(.*?)^```\n(?:```text\n(.*?)^```\n)?", re.MULTILINE | re.DOTALL)
_ID = re.compile(r"wp-[0-9a-z]{10}")
_DIFFERS = {r"\b[0-9a-f]{8}\b": "COMMIT", r"\b\d+[sm]\b|\b\d+\.\d s\b": "TIME"}
_END = "end of the step"


def steady(text):
    for pattern, word in _DIFFERS.items():
        text = re.sub(pattern, word, text)
    return text


def pattern_of(shown, ids):
    """`…` matches any lines. An id must be the same one wherever the page has it."""
    named = set()

    def for_id(found):
        if found[0] in ids:
            return ids[found[0]]
        name = found[0].replace("-", "_")
        is_first = name not in named
        named.add(name)
        return f"(?P<{name}>{_ID.pattern})" if is_first else f"(?P={name})"

    lines = (re.escape(line).replace("wp\\-", "wp-") for line in steady(shown).splitlines())
    return "".join(r"(?:.*\n)*?" if line == "…" else f"{_ID.sub(for_id, line)}\n" for line in lines)


def run(shell, commands):
    shell.stdin.write(f"{{\n{commands}}} </dev/null\necho {_END}\n")
    shell.stdin.flush()
    printed = ""
    while (line := shell.stdout.readline()) != f"{_END}\n":
        assert line, f"A command failed:\n{commands}{printed}"
        printed += line
    return printed


def test_every_step_prints_what_the_page_shows(home, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(WAYPOST).parent}{os.pathsep}{os.environ['PATH']}")
    page, ids = (ROOT / "docs/walkthrough.md").read_text(), {}
    steps = _STEP.findall(page)
    assert sum(bool(block) for step in steps for block in step) * 2 == page.count("```")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(["bash", "-e", "-o", "pipefail"], text=True, **pipes) as shell:
        for commands, shown in steps:
            # Under -e, only the last command of an && list ends the shell when it fails.
            typed = _ID.sub(lambda found: ids[found[0]], commands).replace(" && ", "; ")
            printed = run(shell, typed).replace(str(home.resolve()), "/home/dev")
            found = re.fullmatch(pattern_of(shown or "…", ids), steady(printed))
            assert found, f"{commands}\nThe page shows:\n{shown}\nIt printed:\n{printed}"
            ids.update((name.replace("_", "-"), id) for name, id in found.groupdict().items())
    assert "sum(cents)" in (home / "waypost-tour/shop/cart.py").read_text()
