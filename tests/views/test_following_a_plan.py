"""A plan that is read again as it changes."""

from waypost.operations import claims, handoffs, links, plans, status, tasks


def test_a_followed_plan_is_always_what_a_whole_reading_gives(person, agent, clock):
    def create(title, **fields):
        clock.advance(seconds=1)
        return person.run(tasks.create, title, **fields).id

    above, outside, amber = create("Above", type="epic"), create("Outside"), agent("amber")
    plan = create("Plan", type="epic", parent=above)
    first = create("First", parent=plan)
    second, third = (
        create("Second", parent=plan, deps=[first]),
        create("Third", parent=plan, deps=[outside, first]),
    )
    followed = person.run(plans.follow, plan, None)
    changes = (
        lambda: amber.run(claims.claim, first),
        lambda: amber.run(handoffs.hand_off, first, done="Half", next="The rest"),
        lambda: amber.run(claims.claim, first),
        lambda: clock.advance(seconds=86_400),  # the claim lapses
        lambda: person.run(status.close, [outside]),
        lambda: person.run(links.add, third, second, "blocks"),
        lambda: person.run(status.block, above, reason="Frozen"),
        lambda: person.run(tasks.update, second, title="Renamed"),
        lambda: person.run(tasks.update, plan, title="Renamed too"),
        lambda: create("Deeper", parent=second),
        lambda: person.run(tasks.update, first, parent=above),
    )
    for number, change in enumerate(changes):
        clock.advance(seconds=1)
        change()
        before, followed = followed, person.run(plans.follow, plan, followed)
        assert before.detail != followed.detail == person.run(plans.show, plan), number
        create("Elsewhere")
        assert person.run(plans.follow, plan, followed) is followed
