"""MCP clients that tests can call without `await`."""

import os
from contextlib import ExitStack

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.types import Implementation

from tests.support import WAYPOST
from waypost.mcp.door import Project
from waypost.mcp.server import build


class Host:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def __call__(self, tool, /, *, meta=None, fails=False, **arguments):
        result = self.portal.call(lambda: self.client.call_tool(tool, arguments, meta=meta))
        (block,) = result.content
        assert (result.is_error, result.structured_content) == (fails, None), block.text
        return block.text

    def make(self, title, **arguments):
        return self("create", title=title, **arguments).split()[1].rstrip(":")

    def tools(self):
        return self.portal.call(self.client.list_tools).tools

    def read(self, uri):
        return self.portal.call(self.client.read_resource, uri).contents[0].text


@pytest.fixture
def connect():
    with start_blocking_portal() as portal, ExitStack() as clients:

        def connect(server, client, mode, **more):
            made = Client(server, mode=mode, client_info=Implementation(name=client, version="1"), **more)
            return Host(portal, clients.enter_context(portal.wrap_async_context_manager(made)))

        yield connect


@pytest.fixture
def serve(repo, clock, connect):
    """A server in this process, on the test's clock."""

    def serve(name=None, *, client="test", env=None, cwd=repo, read_only=False):
        return connect(build(Project(str(cwd), name, env or {}, clock), read_only=read_only), client, "auto")

    return serve


@pytest.fixture
def spawn(connect):
    """`waypost mcp` as a host starts it."""

    def spawn(*flags, client, mode, env=None):
        command = StdioServerParameters(
            command=str(WAYPOST), args=["mcp", *flags], env=os.environ | (env or {}), cwd=os.getcwd()
        )
        return connect(command, client, mode)

    return spawn


@pytest.fixture
def amber(person, serve):
    return serve("amber")
