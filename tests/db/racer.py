"""Runs one job in a process for each name, all at once, and prints their answers.

Forking after the imports keeps it quick, and no child inherits a connection.
"""

import json
import multiprocessing
import os
import signal
import sys

from waypost.db import schema
from waypost.errors import WaypostError
from waypost.operations import claims, messages, tasks
from waypost.session import Session
from waypost.views import listing


def claim(name):
    return Session.open(name=name).run(claims.claim_next).id


def create(name):
    was_first = Session.make_store()
    Session.open(name=name).run(tasks.create, name)
    return was_first


def migrate(name):
    schema.MIGRATIONS.append(lambda store: store.sql("ALTER TABLE agents ADD COLUMN mood TEXT"))
    return Session.open(name=name).run(tasks.create, name).title


def note(name):
    session = Session.open(name=name)
    task = session.run(listing.page, "all").items[0].id
    session.run(tasks.update, task, add_labels=[name])
    return session.run(messages.note, task, name).text


def introduce(session_id):
    return Session.open(environ={"CLAUDE_CODE_SESSION_ID": session_id}).caller.name


def die(name):
    def half_way(call):
        with call.writing():
            tasks.create(call, "Never committed")
            os.kill(os.getpid(), signal.SIGKILL)

    Session.open(name=name).run(half_way)


def answer(job, name, start, answers):
    start.wait(60)
    try:
        answers.put(job(name))
    except WaypostError as error:
        answers.put(error.code)


if __name__ == "__main__":
    job, names = globals()[sys.argv[1]], sys.argv[2:]
    context = multiprocessing.get_context("fork")
    start, answers = context.Barrier(len(names)), context.SimpleQueue()
    racers = [context.Process(target=answer, args=(job, name, start, answers)) for name in names]
    for racer in racers:
        racer.start()
    for racer in racers:
        racer.join()
    print(json.dumps([answers.get() for racer in racers if racer.exitcode == 0]))
