from waypost.operations import knowledge, verdicts
from waypost.views import listing


def test_the_quick_counts_equal_their_lists(person):
    def decide(choice, supersedes=None):
        return person.run(knowledge.decide, choice, why="Because", supersedes=supersedes).id

    first, revived = decide("Roles"), decide("Cookies")
    decide("Policies", first)
    person.run(verdicts.reject, decide("Tokens", revived), reason="No")
    person.run(verdicts.reject, decide("Sharding"), reason="No")
    for key in ("kept", "dropped"):
        person.run(knowledge.remember, f"A {key} fact", key=key)
    person.run(knowledge.forget, "dropped")
    for name, total in (("decisions", 2), ("memories", 1)):
        assert person.run(listing.count, name) == len(person.run(listing.page, name).items) == total
