"""`waypost mcp`: the tools and the briefing, over stdio."""

import asyncio
import logging
from collections.abc import AsyncIterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import partial
from importlib.metadata import version
from typing import Any

from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from waypost import limits
from waypost.errors import BadInput, WaypostError
from waypost.mcp import editing, finding, knowledge, roots, working
from waypost.mcp.door import Answer, Door, Project, failure
from waypost.mcp.tool import Tool
from waypost.mcp.wording import as_tool, instead_of
from waypost.render import paint
from waypost.session import Arrival
from waypost.system import installation, lifetime

Context = ServerRequestContext[Any]

TOOLS = (*finding.TOOLS, *editing.TOOLS, *working.TOOLS, *knowledge.TOOLS)
BRIEFING = types.Resource(
    uri="waypost://prime",
    name="prime",
    description="Your briefing: all that a cold agent needs to resume.",
    mime_type="text/markdown",
)

_PURPOSE = "Waypost is this project's task list and memory, shared by its agents and the person. "
_READING = "Call prime first unless a hook has briefed you, and after losing context. "
_WRITING = (
    "Claim a task before you work on it, checkpoint after each step, record choices with decide and "
    "lasting facts with remember, then close it or hand it off. "
)
_REPLIES = "Act on any 'Waypost news' in a reply."
_UPGRADED = (
    "Waypost was upgraded while this MCP server was running, so the call did nothing. Ask the person to "
    "restart this session or its MCP server. Until then, use Waypost's command line."
)
# Clients whose name holds one of these words are that host.
_HOSTS = ("claude", "codex", "gemini", "cursor", "opencode")


def serve(name: str | None = None, read_only: bool = False) -> None:
    server = build(Project(name=name), read_only=read_only)

    async def run() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    try:
        # Its input ends with the host, unless something else that the host started still holds the pipe.
        with lifetime.hanging_up_when_abandoned(terminal=False):
            asyncio.run(run())
    except* BrokenPipeError:
        pass  # the host has gone


def build(project: Project, *, read_only: bool = False) -> Server[Any]:
    handlers = _Handlers(project, read_only)
    return Server(
        "waypost",
        version=version("waypost"),
        instructions=_PURPOSE + _READING + _WRITING * (not read_only) + _REPLIES,
        lifespan=handlers.lifespan,
        on_list_tools=handlers.list_tools,
        on_call_tool=handlers.call_tool,
        on_list_resources=handlers.list_resources,
        on_list_resource_templates=handlers.list_resource_templates,
        on_read_resource=handlers.read_resource,
    )


class _Handlers:
    def __init__(self, project: Project, read_only: bool) -> None:
        self._project = project
        self._tools = {tool.name: tool for tool in TOOLS if not (read_only and tool.writes)}
        # One thread, so one connection, and calls take effect in the order they came.
        self._worker = ThreadPoolExecutor(1, "waypost-store")

    @asynccontextmanager
    async def lifespan(self, _server: Server[Any]) -> AsyncIterator[None]:
        try:
            yield
        finally:
            self._worker.submit(self._project.close).result()

    async def list_tools(self, _context: Context, _params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[tool.listing() for tool in self._tools.values()])

    async def call_tool(
        self, context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        try:
            installation.require_unchanged(_UPGRADED)
            if question := await self._find_project(context, params):
                return question
            text, failed = await self._call(context, self._tool(params.name), params.arguments or {}), False
        except WaypostError as error:
            text, failed = failure(error.message), True
        except Exception as error:
            logging.getLogger(__name__).exception("%s failed", params.name)
            text = failure(f"Waypost failed with {error!r}. Check what was saved before you try again.")
            failed = True
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=failed)

    async def list_resources(self, _context: Context, _params: object) -> types.ListResourcesResult:
        return types.ListResourcesResult(resources=[BRIEFING])

    async def list_resource_templates(
        self, _context: Context, _params: object
    ) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(resource_templates=[])

    async def read_resource(
        self, context: Context, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult | types.InputRequiredResult:
        if params.uri != BRIEFING.uri:
            raise MCPError(types.INVALID_PARAMS, f"There is no such resource. Read {BRIEFING.uri}.")
        try:
            installation.require_unchanged(_UPGRADED)
            if question := await self._find_project(context, params):
                return question
            # A host may read a resource without showing it to the model, so its news stays unheard.
            text = await self._call(context, finding.prime, {}, is_heard=False)
        except WaypostError as error:
            raise MCPError(types.INTERNAL_ERROR, paint.finish(error.message)) from None
        page = types.TextResourceContents(uri=BRIEFING.uri, mime_type=BRIEFING.mime_type, text=text)
        return types.ReadResourceResult(contents=[page])

    async def _find_project(
        self, context: Context, params: types.InputResponseRequestParams
    ) -> types.InputRequiredResult | None:
        """Outside a project, move to the client's. Returns what the client must answer first, if anything."""
        if not self._project.is_open and await asyncio.wrap_future(
            self._worker.submit(self._project.is_nowhere)
        ):
            folders = await roots.ask(context.session, params)
            if not isinstance(folders, list):
                return folders
            await asyncio.wrap_future(self._worker.submit(self._project.move_to, folders))
        return None

    def _tool(self, name: str) -> Tool:
        if name in self._tools:
            return self._tools[name]
        is_withheld = any(tool.name == name for tool in TOOLS)
        cause = "This server is read-only" if is_withheld else f"{name[:60]!r} is not a tool"
        advice = "" if is_withheld else instead_of(self._tools, name)
        raise BadInput(f"{cause}.{advice} Use one of: {', '.join(self._tools)}.")

    async def _call(
        self, context: Context, tool: Tool, given: Mapping[str, Any], *, is_heard: bool = True
    ) -> str:
        arguments, arrival = tool.parse(given), _arrival(context)
        name = arguments.pop("agent")
        limits.filled(name, "agent's name")
        wording = partial(as_tool, self._tools, tool)

        def call() -> tuple[Door, Answer]:
            try:
                door = self._project.door(name, arrival, wording)
                said = tool.function(door, **arguments)
                return door, door.answer(said, arguments.get("limit"), wrote=tool.writes)
            except WaypostError as error:
                error.wording = wording  # also when there was no store to open
                raise

        door, answer = await asyncio.wrap_future(self._worker.submit(call))
        # A cancelled call never gets here, so its news is told again.
        if is_heard and answer.receipt is not None:
            self._worker.submit(self._project.delivered, door, answer)
        return answer.text


def _arrival(context: Context) -> Arrival:
    client = context.session.client_params
    client_name = client.client_info.name.lower() if client else ""
    meta: Mapping[str, Any] = context.meta or {}
    thread = meta.get("threadId")
    host = next((host for host in _HOSTS if host in client_name), None)
    return Arrival("mcp", host, thread if isinstance(thread, str) else None)
