"""A task's dependency graph."""

from waypost.results.details import TaskDetail
from waypost.results.tasks import Branch
from waypost.util.frozen import Frozen


class Graph(Frozen):
    """Two trees in the order they are drawn, each starting with the task itself."""

    waits_on: tuple[Branch, ...]
    holds_up: tuple[Branch, ...]


class TaskInGraph(TaskDetail):
    graph: Graph
