"""The real release 0.1.0, taken from git's history and run with this interpreter."""

import json
import os
import shlex
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

COMMIT = "3874367"

# One process runs every command, since starting one costs more than most commands do.
_RUNNER = """
import contextlib, io, json, os, sys
import waypost
from waypost_tui.launch import root
assert waypost.__version__ == "0.1.0", waypost.__file__
for request in sys.stdin:
    folder, words = json.loads(request)
    os.chdir(folder)
    with contextlib.redirect_stdout(io.TextIOWrapper(io.BytesIO())) as output:
        code = root.run(["--json", *words])
    output.seek(0)
    print(json.dumps([code, json.load(output)]), flush=True)
"""


def unpack(folder):
    """Put its code in the new `folder`, and return the variables that make Python import it."""
    command = ["git", "-c", "safe.directory=*", "archive", COMMIT, "store", "tui"]
    archive = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True)
    if archive.returncode:
        pytest.skip(f"Release 0.1.0 (commit {COMMIT}) is not in this checkout. Run `git fetch --unshallow`.")
    folder.mkdir()
    subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)
    return {"PYTHONPATH": f"{folder / 'store'}{os.pathsep}{folder / 'tui'}"}


@contextmanager
def running(variables):
    """Gives `run(folder, line)`, which runs one of its commands and returns the JSON answer."""
    with subprocess.Popen(
        [sys.executable, "-c", _RUNNER],
        env=os.environ | variables,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:

        def run(folder, line, code=0):
            print(json.dumps([str(folder), shlex.split(line)]), file=process.stdin, flush=True)
            exit_code, answer = json.loads(process.stdout.readline())
            assert exit_code == code, (line, answer)
            return answer

        yield run
