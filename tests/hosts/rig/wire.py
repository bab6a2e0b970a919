"""One reply of the model, spelled in each host's API."""

import json
from typing import NamedTuple


class Say(NamedTuple):
    """Text, which ends the turn."""

    text: str


class Use(NamedTuple):
    """A tool call. Codex's `apply_patch` takes plain text for its arguments."""

    tool: str
    arguments: dict | str


def speaker(path):
    """What spells replies for this path, if a model is served there."""
    path = path.partition("?")[0]
    return next((spell for ending, spell in _ENDPOINTS.items() if path.endswith(ending)), None)


def _stream(*events):
    text = "".join(f"event: {kind}\ndata: {json.dumps({'type': kind, **rest})}\n\n" for kind, rest in events)
    return "text/event-stream", text


def _messages(reply, serial, asked):
    if isinstance(reply, Say):
        reason, whole = "end_turn", {"type": "text", "text": reply.text}
        empty, piece = {**whole, "text": ""}, {**whole, "type": "text_delta"}
    else:
        reason = "tool_use"
        whole = {"type": reason, "id": f"toolu_{serial}", "name": reply.tool, "input": reply.arguments}
        empty = {**whole, "input": {}}
        piece = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}
    usage = {"input_tokens": 1, "output_tokens": 1}
    head = {
        "id": f"msg_{serial}",
        "type": "message",
        "role": "assistant",
        "model": asked["model"],
        "usage": usage,
    }
    if not asked.get("stream"):
        return "application/json", json.dumps({**head, "content": [whole], "stop_reason": reason})
    return _stream(
        ("message_start", {"message": {**head, "content": []}}),
        ("content_block_start", {"index": 0, "content_block": empty}),
        ("content_block_delta", {"index": 0, "delta": piece}),
        ("content_block_stop", {"index": 0}),
        ("message_delta", {"delta": {"stop_reason": reason}, "usage": usage}),
        ("message_stop", {}),
    )


def _responses(reply, serial, _asked):
    match reply:
        case Say(text):
            item = {
                "type": "message",
                "role": "assistant",
                "content": [{"type": "output_text", "text": text}],
            }
        case Use(tool, str(text)):
            item = {"type": "custom_tool_call", "call_id": f"call_{serial}", "name": tool, "input": text}
        case Use(tool, given):
            item = {
                "type": "function_call",
                "call_id": f"call_{serial}",
                "name": tool,
                "arguments": json.dumps(given),
            }
    response = {"response": {"id": f"resp_{serial}"}}
    return _stream(
        ("response.created", response),
        ("response.output_item.done", {"item": {"id": f"item_{serial}", **item}}),
        ("response.completed", response),
    )


def _content(reply, _serial, _asked):
    match reply:
        case Say(text):
            part = {"text": text}
        case Use(tool, given):
            part = {"functionCall": {"name": tool, "args": given}}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return "application/json", json.dumps({"candidates": [candidate]})


def _streamed_content(reply, serial, asked):
    return "text/event-stream", f"data: {_content(reply, serial, asked)[1]}\n\n"


_ENDPOINTS = {
    "/v1/messages": _messages,
    "/v1/responses": _responses,
    ":generateContent": _content,
    ":streamGenerateContent": _streamed_content,
}
