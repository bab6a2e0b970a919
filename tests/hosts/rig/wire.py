"""One reply of the model, spelled in each host's API."""

import json
from typing import NamedTuple


class Say(NamedTuple):
    """Text, which ends the turn."""

    text: str


class Use(NamedTuple):
    """A tool call. Codex's `apply_patch` takes plain text for its arguments. `saying` comes before it."""

    tool: str
    arguments: dict | str
    saying: str = ""


def speaker(path):
    """What spells replies for this path, if a model is served there."""
    path = path.partition("?")[0]
    return next((spell for ending, spell in _ENDPOINTS.items() if path.endswith(ending)), None)


def _stream(*events):
    text = "".join(f"event: {kind}\ndata: {json.dumps({'type': kind, **rest})}\n\n" for kind, rest in events)
    return "text/event-stream", text


def _text_block(text):
    whole = {"type": "text", "text": text}
    return whole, {**whole, "text": ""}, {**whole, "type": "text_delta"}


def _block_events(blocks):
    for index, (_, empty, piece) in enumerate(blocks):
        yield "content_block_start", {"index": index, "content_block": empty}
        yield "content_block_delta", {"index": index, "delta": piece}
        yield "content_block_stop", {"index": index}


def _messages(reply, serial, asked):
    if isinstance(reply, Say):
        reason, (whole, empty, piece) = "end_turn", _text_block(reply.text)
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
    blocks = [_text_block(reply.saying)] if getattr(reply, "saying", "") else []
    blocks.append((whole, empty, piece))
    if not asked.get("stream"):
        content = [block[0] for block in blocks]
        return "application/json", json.dumps({**head, "content": content, "stop_reason": reason})
    return _stream(
        ("message_start", {"message": {**head, "content": []}}),
        *_block_events(blocks),
        ("message_delta", {"delta": {"stop_reason": reason}, "usage": usage}),
        ("message_stop", {}),
    )


def _message_item(text):
    return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}


def _responses(reply, serial, _asked):
    match reply:
        case Say(text):
            item = _message_item(text)
        case Use(tool, str(text)):
            item = {"type": "custom_tool_call", "call_id": f"call_{serial}", "name": tool, "input": text}
        case Use(tool, given):
            item = {
                "type": "function_call",
                "call_id": f"call_{serial}",
                "name": tool,
                "arguments": json.dumps(given),
            }
    items = [_message_item(reply.saying), item] if getattr(reply, "saying", "") else [item]
    response = {"response": {"id": f"resp_{serial}"}}
    return _stream(
        ("response.created", response),
        *(
            ("response.output_item.done", {"item": {"id": f"item_{serial}_{n}", **one}})
            for n, one in enumerate(items)
        ),
        ("response.completed", response),
    )


def _content(reply, _serial, _asked):
    match reply:
        case Say(text):
            part = {"text": text}
        case Use(tool, given):
            part = {"functionCall": {"name": tool, "args": given}}
    parts = [{"text": reply.saying}, part] if getattr(reply, "saying", "") else [part]
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
    return "application/json", json.dumps({"candidates": [candidate]})


def _streamed_content(reply, serial, asked):
    return "text/event-stream", f"data: {_content(reply, serial, asked)[1]}\n\n"


_ENDPOINTS = {
    "/v1/messages": _messages,
    "/v1/responses": _responses,
    ":generateContent": _content,
    ":streamGenerateContent": _streamed_content,
}
