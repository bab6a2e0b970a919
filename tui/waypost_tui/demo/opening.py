"""Builds the project as the person first sees it, with a history, an Inbox and agents at work."""

import time
from contextlib import ExitStack

from waypost.operations import claims, documents, knowledge, queries, reviews, settings
from waypost.session import Clock, Session
from waypost_tui.demo import past, reviewing, shop_code, steps, story
from waypost_tui.demo.agent import Agent
from waypost_tui.demo.project import Project

_MINUTE = 60
_DAY = 24 * 60 * _MINUTE


def build(project: Project, now: Clock = time.time) -> None:
    """Play the history through the same steps as the live story, on a clock that is set back."""
    present = now()
    moment = present - 4 * _DAY

    def clock() -> float:
        return moment

    project.create(shop_code.FILES, (*story.AGENTS, story.STUCK_AGENT), moment)
    with ExitStack() as sessions:
        person = sessions.enter_context(Session.create(project.repo, clock=clock))
        agents = {name: Agent(project, name, clock) for name in story.AGENTS}
        for agent in agents.values():
            sessions.callback(agent.close)
        rules = [
            person.run(knowledge.add_invariant, text, paths=paths).id
            for text, paths in past.INVARIANTS.items()
        ]
        for key, text in past.MEMORIES.items():
            person.run(knowledge.remember, text, key=key)
        ids = {}
        for job in (*story.EPICS, *(job for _, job in past.FINISHED), *story.BACKLOG):
            moment += 7 * _MINUTE
            ids[job.key] = steps.file(project, person, job)
        person.run(documents.add, "Checkout", text=past.CHECKOUT_SPEC, tasks=[ids["checkout"]])

        for place, (name, job) in enumerate(past.FINISHED):
            moment = present - 3 * _DAY * (1 - place / len(past.FINISHED))
            agents[name].begin(ids[job.key])
            for _ in job.steps:
                moment += 11 * _MINUTE
                agents[name].advance(ids[job.key])
            if person.run(queries.task, ids[job.key]).status == "review":
                person.run(reviews.approve, ids[job.key])
                reviewing.merge_approved(project, person, person.now())

        person.run(knowledge.confirm, rules)  # which leaves one decision stale

        for agent in (*agents.values(), *agents.values()):
            moment += 40 * _MINUTE
            agent.file_routine_job()

        moment = present - 80 * _MINUTE
        for name, played, job in past.BEGUN:
            task = steps.file(project, person, job)
            agents[name].begin(task)
            for _ in range(played):
                moment += 6 * _MINUTE
                agents[name].advance(task)
        steps.file(project, person, past.NEWSLETTER)

        moment = present - 25 * _MINUTE
        for name, key in story.AT_WORK.items():
            agents[name].begin(ids[key])
            moment += 5 * _MINUTE
            agents[name].advance(ids[key])

        stuck = Agent(project, story.STUCK_AGENT, clock)
        sessions.callback(stuck.close)
        stuck.begin(task := steps.file(project, person, past.DELIVERY_DATES))
        for _ in range(past.DELIVERY_DATE_TRIES):
            moment += _MINUTE / 2
            stuck.advance(task)

        moment = now()
        # The shortest lease there is, so that a crash shows while the person is still watching.
        person.run(settings.change, "lease_minutes", 1)
        for agent in agents.values():
            agent.session.run(claims.heartbeat)
