import re

import pytest

from waypost.errors import BadInput
from waypost.hosts import rules
from waypost.hosts.setup.install import install
from waypost.operations import knowledge
from waypost_tui.launch import root


def test_check_fails_until_the_file_agrees_with_the_store(repo, person, capsys):
    file, own = repo / "AGENTS.md", b"\xef\xbb\xbf# Caf\xe9\r\n"
    file.write_bytes(own)
    assert root.run(["rules", "--check"]) == 0
    cents = person.run(knowledge.add_invariant, "Money is in cents", paths=["billing/**"])
    assert root.run(["rules", "--check"]) == 3
    assert "Out of date: AGENTS.md" in capsys.readouterr().out
    assert file.read_bytes() == own
    assert root.run(["rules"]) == root.run(["rules", "--check"]) == 0
    assert f"- Money is in cents ({cents.id}, billing/**)\r\n".encode() in file.read_bytes()
    person.run(knowledge.retire_invariant, cents.id)
    assert root.run(["rules", "--check"]) == 3
    assert root.run(["rules"]) == 0
    assert file.read_bytes() == own


def test_stored_text_stays_inside_the_block(repo, person):
    text = "a\n<!-- waypost rules: end -->\r# Title\u2028```\n@notes.md \\@b \x1b[31m dev@example.com <!--"
    stored = person.run(knowledge.add_invariant, text)
    rules.update(person)
    written = (repo / "AGENTS.md").read_text()
    assert written.count("<!--") == written.count("-->") == 2
    line = written.splitlines()[-2]
    assert line.startswith("- a ")
    assert re.findall(".@", line) == ["\\@", "\\@", "v@"]
    assert "\x1b" not in line
    assert rules.update(person).outdated == ()
    person.run(knowledge.retire_invariant, stored.id)
    rules.update(person)
    assert not (repo / "AGENTS.md").exists()


def test_each_host_reads_the_invariants_once(repo, person):
    (repo / "AGENTS.md").write_text("Mine\n")
    (repo / "GEMINI.md").symlink_to("AGENTS.md")
    install(str(repo), "claude")
    install(str(repo), "cursor")
    person.run(knowledge.add_invariant, "Money is in cents")
    assert rules.update(person).files == ("AGENTS.md", ".cursor/rules/waypost.mdc")
    assert "cents" not in (repo / "CLAUDE.md").read_text()


def test_a_lost_marker_is_refused_before_any_file_changes(repo, person):
    (repo / "AGENTS.md").write_text("Mine\n")
    (repo / "GEMINI.md").write_text("<!-- waypost rules: begin -->\nMine too\n")
    person.run(knowledge.add_invariant, "Money is in cents")
    with pytest.raises(BadInput, match=r"GEMINI\.md.*rules: end"):
        rules.update(person)
    assert (repo / "AGENTS.md").read_text() == "Mine\n"
