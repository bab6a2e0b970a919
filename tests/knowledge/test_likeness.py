from waypost.hints import Hint
from waypost.operations import knowledge

WARNED = {
    "Store the sessions in Postgres": "closely matches",
    "Use Redis for sessions": "already rejected",
    "Keep sessions in signed cookies": "already rejected",
    "Integration tests need a running Docker daemon": "--key docker",
}
QUIET = (
    "Use Redis for the rate limiter",
    "Store invoices in S3",
    "Upgrade Postgres to 17",
    "Sessions expire after a day",
    "Unit tests run in parallel",
    "?!",
)


def test_repeats_and_rejected_alternatives_warn_and_other_subjects_do_not(person):
    rejected = ["Redis: one more service", "Signed cookies: cannot be revoked"]
    person.run(knowledge.decide, "Store sessions in Postgres", why="One backup", rejected=rejected)
    person.run(knowledge.remember, "The integration tests need Docker running", key="docker")
    for text in (*WARNED, *QUIET):
        reply = person.ask(knowledge.remember, text)
        assert WARNED[text] in " ".join(reply.warnings) if text in WARNED else not reply.warnings, text
        person.run(knowledge.forget, reply.value.key)


def test_superseding_a_decision_is_not_repeating_it(person):
    old = person.run(knowledge.decide, "Store sessions in Postgres 16", why="One backup")
    new = person.ask(knowledge.decide, "Store sessions in Postgres 17", why="Newer", supersedes=old.id)
    assert not new.warnings


def test_a_match_hints_only_at_options_that_the_operation_has(person):
    text = "Sessions are stored in signed cookies"
    first = person.run(knowledge.decide, text, why="No server state").id
    (same_kind,) = person.ask(knowledge.decide, text, why="Again").warnings
    assert same_kind.hints == (Hint("change it", supersedes=first),)
    other_kind = person.ask(knowledge.remember, text).warnings
    assert {warning.hints[0].operation for warning in other_kind} == {"decide"}
