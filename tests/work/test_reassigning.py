from waypost.operations import claims, reviews, tasks


def test_reassigning_warns_of_a_name_that_never_called(person, agent):
    task = person.run(tasks.create, "Task").id
    agent("amber").run(claims.claim, task)
    assert "No agent named ambre" in person.ask(reviews.reassign, task, to="ambre").warnings[0]
    assert person.ask(reviews.reassign, task, to="amber").warnings == ()
