"""What must not be kept: a password on a machine, and redacted text on the hub."""

import subprocess
from pathlib import Path

from tests.team.fleet import PROJECT, fleet, until
from waypost.db.hub.connection import START, connect
from waypost.operations import redacting, tasks

PASSWORD = "plum-tree-42"


def test_a_urls_password_reaches_no_file_output_or_process_list(tmp_path, hub_url, role):
    name, url = role("lead", PASSWORD)
    with fleet(tmp_path, hub_url, relays=True) as team, connect(hub_url) as hub:
        hub.grant(name, "writer")
        one = team.add("one", url)
        variables = {"WAYPOST_TEAM_URL": url.replace("@", f":{PASSWORD}@"), "PYTHONPROFILEIMPORTTIME": "1"}
        said = ""
        for command in ("create Task", "claim --next --as amber", "backup"):
            done = one.command(*command.split(), **variables)
            assert done.returncode == 0, done.stderr[-300:]
            said += done.stdout + done.stderr
        assert "psycopg.errors" not in said  # only the relay loads the driver
        said += "".join(until(lambda: hub.fetch(START).lines))
        said += subprocess.check_output(["ps", "-ww", "-o", "args=", "-p", str(one.status().pid)], text=True)
        files = [path for path in Path(one.folder).rglob("*") if path.is_file()]
        assert any(path.parent.name == "backups" for path in files)
        assert not [path for path in files if PASSWORD.encode() in path.read_bytes()]
        assert PASSWORD not in said


def test_an_edit_that_carried_redacted_text_is_blanked_on_the_hub_too(tmp_path, hub_url):
    with fleet(tmp_path, hub_url, relays=False) as team, connect(hub_url, PROJECT) as hub:
        one, two = team.add("one"), team.add("two")
        task = one.run(tasks.create, "Rotate the key", description="The key is hunter2024 for now")
        team.agree()
        two.run(tasks.update, task.id, description="The key is hunter2024 for now, and on staging")
        two.exchange()
        one.run(redacting.redact, task.id)
        one.exchange()
        assert "hunter2024" not in "".join(hub.fetch(START).lines)
        team.agree()
        assert set(hub.fetch(START).lines) == set(two.lines().values())
