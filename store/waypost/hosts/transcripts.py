"""What Codex tells no hook, read from the end of its session's transcript.

The format is Codex's own and may change, so whatever is not as expected gives nothing.
"""

import json
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# A command's line holds its output, which Codex cuts to less than this.
_COMMAND_BYTES = 256_000
_SUMMARY_BYTES = 2_000_000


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


def _last_payload(path: str, mark: str, most_bytes: int) -> "dict[str, Any]":
    """The payload of the last line with `mark`. Quoted text cannot hold it, since its quotes are escaped."""
    if not path.endswith(".jsonl") or not os.path.isfile(path):  # a pipe would make the hook wait
        return {}
    try:
        with open(path, "rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - most_bytes))
            ending = file.read(most_bytes)
        if (place := ending.rfind(mark.encode())) < 0:
            return {}
        payload = json.loads(ending[ending.rfind(b"\n", 0, place) + 1 :].partition(b"\n")[0])["payload"]
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        return {}
    return payload if isinstance(payload, dict) else {}
