import pytest

from tests.support import commit, git
from waypost.briefing.prime import on_claim
from waypost.errors import BadInput, NotFound, Outdated, Refused
from waypost.knowledge import documents as stored
from waypost.operations import claims, documents, redacting, tasks, verdicts
from waypost.views import listing


def test_every_revision_can_be_read_and_compared(person, agent):
    spec = person.run(documents.add, "Spec", text="One").id
    amber = agent("amber")
    amber.run(documents.edit, spec, text="Two", revision=1)
    edited = amber.run(documents.edit, spec, title="The spec")
    assert (edited.revision, edited.reviewed) == (2, False)
    assert [item.author for item in person.run(listing.page, "inbox").items] == ["amber"]
    assert [one.author for one in person.run(stored.revisions, spec)] == ["dev", "amber"]
    assert person.run(stored.read, spec, 1).text == "One"
    pair = person.run(stored.compare, spec)
    assert (pair.before, pair.after) == ("One", "Two")
    with pytest.raises(NotFound, match="no revision 3"):
        person.run(stored.read, spec, 3)


@pytest.mark.parametrize("revision", [1, None])
def test_an_outdated_edit_is_refused_and_its_draft_kept(person, agent, revision):
    spec = person.run(documents.add, "Spec", text="One").id
    amber = agent("amber")
    amber.run(stored.read, spec)
    person.run(documents.edit, spec, text="Two")
    with pytest.raises(Outdated) as refusal:
        amber.run(documents.edit, spec, text="Mine", revision=revision)
    (draft,) = (person.folder / "drafts").iterdir()
    assert str(draft) in refusal.value.message
    assert (draft.read_text(), person.run(stored.read, spec).text) == ("Mine\n", "Two")


def test_an_edit_from_no_known_revision_says_whose_text_it_replaced(person, agent):
    spec = agent("amber").run(documents.add, "Spec", text="One").id
    (warning,) = person.ask(documents.edit, spec, text="Two").warnings
    assert "replaced revision 1, by amber" in warning
    assert person.ask(documents.edit, spec, text="Three").warnings == ()


def test_a_pointer_reads_the_file_and_its_commits(person, repo):
    commit(repo, {"docs/spec.md": "One\n"})
    spec = person.run(documents.add, "Spec", file="docs/spec.md").id
    commit(repo, {"docs/spec.md": "Two\n"})
    pair = person.run(stored.compare, spec)
    assert (pair.before.strip(), pair.after.strip()) == ("One", "Two")
    (repo / "docs/spec.md").write_text("Three\n")
    assert person.run(stored.read, spec).text.strip() == "Three"
    assert person.run(stored.compare, spec).before.strip() == "Two"
    with pytest.raises(BadInput, match="Edit that file"):
        person.run(documents.edit, spec, text="A second copy")


def test_a_pointer_stays_inside_the_repository(person, repo):
    (repo.parent / "outside.md").write_text("Elsewhere")
    with pytest.raises(BadInput):
        person.run(documents.add, "Spec", file="../outside.md")


def test_a_briefing_names_the_tasks_documents_and_then_its_ancestors(person, agent):
    epic = person.run(tasks.create, "Epic", type="epic").id
    part = person.run(tasks.create, "Part", parent=epic).id
    step = person.run(tasks.create, "Step", parent=part).id
    person.run(documents.add, "Whole", text="x", tasks=[epic])
    person.run(documents.add, "Own", text="x", tasks=[step])
    person.run(documents.add, "Unrelated", text="x")
    amber = agent("amber")
    amber.run(claims.claim, step)
    briefing = amber.run(on_claim, step, "Claimed").briefing.text
    assert [line.split()[2] for line in briefing.splitlines() if "Read first" in line] == ["Own", "Whole"]


def test_documents_are_filtered_by_type(person):
    person.run(documents.add, "Spec", text="x")
    person.run(documents.add, "Tokens", text="x", type="contract")
    assert [one.title for one in person.run(listing.page, "documents", "type:contract").items] == ["Tokens"]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-32", "utf-8-sig"])
def test_committed_revisions_are_decoded_as_the_file_is(person, repo, encoding):
    for text in ("One é\r\n", "Two é\r\n"):
        (repo / "spec.md").write_bytes(text.encode(encoding))
        git(repo, "add", "spec.md")
        git(repo, "commit", "-m", "Edit the spec")
    pair = person.run(stored.compare, person.run(documents.add, "Spec", file="spec.md").id)
    assert (pair.before.strip(), pair.after.strip()) == ("One é", "Two é")


def test_editing_a_persons_document_does_not_let_an_agent_remove_it(person, agent):
    amber = agent("amber")
    spec, own = (who.run(documents.add, "Spec", text="One").id for who in (person, amber))
    amber.run(documents.edit, spec, text="Two", revision=1)
    for document in (spec, own):
        amber.run(verdicts.reject, document, reason="Not needed")
    assert [one.id for one in person.run(listing.page, "documents").items] == [spec]
    with pytest.raises(Refused, match="Only a person can redact"):
        amber.run(redacting.redact, spec)
