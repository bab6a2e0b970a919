"""Asking the client which folders it has open, for a server that was started outside any project."""

import asyncio
import os
from urllib.parse import unquote_to_bytes, urlsplit

from mcp import MCPError, types
from mcp.server.session import ServerSession
from pydantic import ValidationError

PATIENCE_SECONDS = 3.0
_KEY = "roots"
_MOST = 100


async def ask(
    session: ServerSession, params: types.InputResponseRequestParams
) -> list[str] | types.InputRequiredResult:
    """The client's folders, or none if it cannot say.

    Where the protocol lets a server send no request, this gives a result that has the client call again.
    """
    if session.client_capabilities is None or session.client_capabilities.roots is None:
        return []
    if params.request_state == _KEY:
        return _folders((params.input_responses or {}).get(_KEY))
    if session.protocol_version >= "2026-07-28":
        return types.InputRequiredResult(input_requests={_KEY: types.ListRootsRequest()}, request_state=_KEY)
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            return _folders(await session.send_request(types.ListRootsRequest(), types.ListRootsResult))
    except (MCPError, TimeoutError, ValidationError):
        return []


def _folders(answer: object) -> list[str]:
    if not isinstance(answer, types.ListRootsResult):
        return []
    places = (urlsplit(str(root.uri)) for root in answer.roots[:_MOST])
    paths = (os.fsdecode(unquote_to_bytes(one.path)) for one in places if one.netloc in ("", "localhost"))
    return [path for path in paths if os.path.isdir(path)]
