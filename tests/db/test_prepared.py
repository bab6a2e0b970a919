"""Queries that are built once."""

from waypost.db import rows
from waypost.db.prepared import prepared
from waypost.db.tables import TaskRow
from waypost.operations import tasks


def test_a_prepared_query_is_built_once_and_takes_new_values_each_time(person):
    built = []

    @prepared
    def others(ids, title):
        built.append(1)
        return TaskRow.select().where(
            TaskRow.title != title, TaskRow.type == "task", rows.among(TaskRow.id, ids)
        )

    def titles(*values):
        return {row.title for row in person.run(lambda call: call.store.rows(others(*values)))}

    ids = [person.run(tasks.create, title).id for title in ("One", "Two", "' OR 1 --")]
    assert titles(ids, "' OR 1 --") == {"One", "Two"}
    assert titles(ids[1:], "Two") == {"' OR 1 --"}
    assert titles([], "Two") == set()
    assert built == [1]
