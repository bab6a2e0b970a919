"""The examples of docs/team.md run, each in the place that its first line names."""

import os
import subprocess
from pathlib import Path

from tests.docs.reference import ROOT
from tests.docs.test_examples import blocks
from tests.support import WAYPOST, repository
from tests.team.conftest import execute

PAGE = ROOT / "docs/team.md"


def test_the_page_leads_from_an_empty_database_to_two_clones(server, repo, person, tmp_path, no_relays_left):
    for statement in blocks(PAGE, "sql")[0].splitlines():
        execute(server.url(), statement)
    places = {"first": repo, "second": repository(tmp_path / "builder"), "a": repository(tmp_path / "box")}
    path = f"{Path(WAYPOST).parent}{os.pathsep}{os.environ['PATH']}"
    said = {}
    for block in blocks(PAGE, "sh"):
        place = block.removeprefix("# In ").removeprefix("the ").split()[0]
        script = block.replace("db.example.com:5432", f"127.0.0.1:{server.port}")
        assert "example.com" not in script
        done = subprocess.run(
            ["bash", "-ec", script],
            cwd=places.get(place, tmp_path),
            env=os.environ | {"PATH": path, "WAYPOST_MACHINE": place},
            input="",
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, f"{block}\n{done.stdout}{done.stderr}"
        said[place] = done.stdout
    assert "builder (writer)" in said["second"]
    assert "Rotate refresh tokens" in said["a"]
    stored = (file.read_bytes() for file in tmp_path.glob("*/.git/waypost/**/*") if file.is_file())
    assert not any(b"change-me" in content for content in stored)
