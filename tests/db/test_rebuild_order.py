from waypost.db import journal, schema
from waypost.operations import tasks


def test_a_rebuilt_search_index_still_knows_its_newest_entries(person):
    made = [person.run(tasks.create, f"Task {number}").id for number in range(12)]

    def rebuilt(call):
        with call.writing():
            schema.create_missing(call.store, with_search=True)
        journal.rebuild(call.store)
        return [record for (record,) in call.store.sql("SELECT record FROM search_entries ORDER BY id")]

    assert person.run(rebuilt) == made
