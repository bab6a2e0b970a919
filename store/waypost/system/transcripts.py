"""What a host tells no hook, read from the end of its session's transcript.

Each format is its host's own and may change, so whatever is not as expected gives nothing.
"""

import json
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# A command's line holds its output, which Codex cuts to less than this.
_COMMAND_BYTES = 256_000
_SUMMARY_BYTES = 2_000_000
_MESSAGE_BYTES = 256_000


def exit_code(path: str, call_id: str) -> int | None:
    """The exit code of the command that has just ended."""
    if not call_id:
        return None
    mark = f'"type":"CommandExecution","id":{json.dumps(call_id)}'
    item = _last_payload(path, mark, _COMMAND_BYTES).get("item")
    code = item.get("exit_code") if isinstance(item, dict) else None
    return code if type(code) is int and abs(code) < 2**32 else None


def summary(path: str) -> str:
    """The summary of the last compaction, without the line that introduces it to the model."""
    message = _last_payload(path, '"type":"compacted"', _SUMMARY_BYTES).get("message")
    if not isinstance(message, str):
        return ""
    return message.partition("\n")[2] if message.startswith("Another language model") else message


def size(path: str) -> int:
    """How many bytes the transcript has so far."""
    try:
        return os.path.getsize(path)
    except (OSError, ValueError):
        return 0


def last_message(path: str, start: int) -> tuple[str, str]:
    """The last thing that the agent said after the byte `start`, and its time as the host wrote it."""
    for line in reversed(ending(path, _MESSAGE_BYTES, start).split(b"\n")):
        if b'"assistant"' not in line and b'"gemini"' not in line:
            continue
        try:
            entry = json.loads(line)
            if text := _spoken(entry).strip():
                return text, str(entry.get("timestamp"))
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            continue  # a kill can cut a line short
    return "", ""


def _spoken(entry: "dict[str, Any]") -> str:
    """The agent's own words in a line: not its thoughts, its subagent's words or an error of the API."""
    if entry.get("isSidechain") or entry.get("isApiErrorMessage"):
        return ""
    message = entry
    if entry.get("type") != "gemini":
        message = entry["payload" if entry.get("type") == "response_item" else "message"]
        if message["role"] != "assistant" or message.get("model") == "<synthetic>":
            return ""
    if isinstance(content := message["content"], str):
        return content
    texts = (block for block in content if block.get("type", "text") in ("text", "output_text"))
    return "\n".join(block.get("text", "") for block in texts if not block.get("thought"))


def _last_payload(path: str, mark: str, most_bytes: int) -> "dict[str, Any]":
    """The payload of the last line with `mark`. Quoted text cannot hold it, since its quotes are escaped."""
    tail = ending(path, most_bytes)
    if (place := tail.rfind(mark.encode())) < 0:
        return {}
    try:
        payload = json.loads(tail[tail.rfind(b"\n", 0, place) + 1 :].partition(b"\n")[0])["payload"]
    except (ValueError, KeyError, TypeError, RecursionError):
        return {}
    return payload if isinstance(payload, dict) else {}


def ending(path: str, most_bytes: int, start: int = 0) -> bytes:
    """The end of the transcript, from the byte `start` at the earliest."""
    if not path.endswith(".jsonl") or not os.path.isfile(path):  # a pipe would make the reader wait
        return b""
    try:
        with open(path, "rb") as file:
            file.seek(max(start, os.fstat(file.fileno()).st_size - most_bytes))
            return file.read(most_bytes)
    except (OSError, ValueError):
        return b""
