import pytest

from tests.promises import contract, surface, tour
from tests.support import every_command

# These speak a protocol of their own, or draw the screen.
NOT_JSON = {"demo", "mcp", "hook"}


@pytest.mark.parametrize(
    ("before", "after", "is_kept"),
    [
        ("command a: needs 1 arguments --done", "command a: needs 0 arguments --done", True),
        ("command a: needs 0 arguments --next", "command a: needs 0 arguments", True),
        ("tool a: needs id text", "tool a: needs nothing", True),
        ("command a: needs 1 arguments --done", "command a: needs 2 arguments", False),
        ("command a: needs 1 arguments", "command a: needs 0 arguments --id", False),
        ("tool a: needs nothing", "tool a: needs id", False),
        ("tool a: needs ids", "tool a: needs id", False),
        ("tool a: needs id", "tool b: needs nothing", False),
        ("command a: argument 1", "command a: argument 1 repeats", True),
        ("command a: argument 1 repeats", "command a: argument 1", False),
        ("tool a: id string", "tool a: needs nothing", False),
    ],
)
def test_only_needing_less_is_no_break(before, after, is_kept):
    assert contract.broken({before}, {after}) == (set() if is_kept else {before})


def test_nothing_that_was_promised_is_gone(repo):
    answers = tour.take(repo)
    now, promised = surface.promises(answers), contract.read()
    promised -= set(filter(tour.needs_a_hub, promised))  # tests/team checks those
    assert sorted(contract.broken(promised, now)) == [], "Programs rely on these. Put them back."
    assert sorted(now - promised) == [], "These are new. If they are to stay for ever, run `make contract`."
    untoured = {" ".join(path) for path, _ in every_command() if path[0] != "team"}
    untoured -= {name for name, _ in answers}
    assert untoured == NOT_JSON, "Add each new command to the tour."
