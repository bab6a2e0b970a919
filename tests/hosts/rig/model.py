"""A model on loopback that replies from a script and keeps what it was sent."""

import contextlib
import itertools
import json
import threading
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.hosts.rig import wire
from tests.hosts.rig.wire import Say


class Request:
    """What a host sent to the model."""

    def __init__(self, body):
        self.body = body
        self._messages = next((body[key] for key in ("messages", "input", "contents") if key in body), [])

    @property
    def pieces(self):
        """Each string of the conversation, without the system prompt and the tools' descriptions."""
        return list(_strings(self._messages))

    @property
    def text(self):
        return "\n".join(self.pieces)

    @property
    def latest(self):
        """What was added since the model last spoke: a prompt or a tool's result, and the hooks' text."""
        added = itertools.takewhile(lambda message: not _is_models(message), reversed(self._messages))
        return "\n".join(_strings(list(added)[::-1]))


def _is_models(message):
    return message.get("role") in ("assistant", "model") or message.get("type", "").endswith("_call")


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner)


class Model:
    """A context manager. It is the hosts' proxy too, and refuses whatever is not a call to the model."""

    def __init__(self):
        self._steps, self._requests, self._asides = deque(), [], {}
        self._serials = itertools.count(1)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def script(self, *steps):
        """Reply with these in turn. Returns a list that gains the request which each step answers.

        A step is a `Say`, a `Use`, or a function that is given the request and returns one.
        """
        self._steps, self._requests = deque(steps), []
        return self._requests

    def aside(self, phrase, reply):
        """Answer a request of the host's own, known by a phrase in it, without using up a step."""
        self._asides[phrase] = reply

    def answer(self, spell, body):
        return spell(self._reply(Request(body)), next(self._serials), body)

    def _reply(self, request):
        for phrase, reply in self._asides.items():
            if phrase in request.latest:
                return reply
        if request.body.get("text", {}).get("format"):  # Codex's interface asks for a title, with a tool
            return Say('{"title": "Untitled"}')
        if not request.body.get("tools"):  # a title, or the like
            return Say("Untitled")
        self._requests.append(request)
        step = self._steps.popleft() if self._steps else Say("The script has ended.")
        return step(request) if callable(step) else step


class _Handler(BaseHTTPRequestHandler):
    """Other methods, such as a proxy's CONNECT, are refused by the base class."""

    def do_POST(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if not (spell := wire.speaker(self.path)):
            self.send_error(404)
            return
        kind, text = self.server.model.answer(spell, json.loads(sent))
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def handle(self):
        with contextlib.suppress(ConnectionError):  # the host was killed
            super().handle()

    def log_message(self, *_):
        pass
