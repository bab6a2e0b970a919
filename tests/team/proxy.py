"""A bad network on loopback: a TCP proxy that cuts, stalls and delays connections, and counts round trips.

with Proxy(hub_url) as proxy:
    hub = connect(proxy.url)
    proxy.delay = 0.05
"""

import contextlib
import queue
import socket
import threading
import time
from urllib.parse import urlsplit

_LOOPBACK = "127.0.0.1"


class Proxy:
    """Stands before the loopback server of a URL. `url` is the same address, by way of the proxy.

    `delay` is the seconds that it adds to a round trip. `round_trips` counts the times that a server began to
    answer what a client had said, and `sent` and `received` count the clients' bytes.
    """

    def __init__(self, url):
        parts = urlsplit(url)
        if parts.hostname != _LOOPBACK or not parts.port:
            raise ValueError(f"The proxy only stands before a port of {_LOOPBACK}.")
        self.delay = 0.0
        self.round_trips = self.sent = self.received = 0
        self._server = (_LOOPBACK, parts.port)
        self._listener = socket.create_server((_LOOPBACK, 0), backlog=256)
        self.port = self._listener.getsockname()[1]
        user, at, _ = parts.netloc.rpartition("@")
        self.url = parts._replace(netloc=f"{user}{at}{_LOOPBACK}:{self.port}").geturl()
        self._lock = threading.Lock()
        self._connections = set()
        self._asking, self._answering = threading.Event(), threading.Event()
        self._closed = False
        self.mend()
        self._acceptor = threading.Thread(target=self._accept, daemon=True)
        self._acceptor.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def cut(self):
        """End every connection, dropping what is on its way. New ones are let through."""
        with self._lock:
            for connection in self._connections:
                connection.end()

    def refuse(self):
        """Cut, and hang up on every new connection until `mend`."""
        self._refusing = True
        self.cut()

    def stall(self, answers_only=False):
        """Hold every byte until `mend`. With `answers_only` the server acts, and no client hears of it."""
        self._answering.clear()
        if not answers_only:
            self._asking.clear()

    def mend(self):
        """Stop refusing and stalling. The delay stays."""
        self._refusing = False
        self._asking.set()
        self._answering.set()

    def close(self):
        self._closed = True
        socket.create_connection((_LOOPBACK, self.port)).close()  # closing does not wake `accept`
        self._acceptor.join()
        self._listener.close()
        self.cut()
        self.mend()

    def _accept(self):
        while True:
            client, _ = self._listener.accept()
            if self._closed:
                return client.close()
            try:
                server = None if self._refusing else socket.create_connection(self._server)
            except OSError:
                server = None
            if server is None:
                client.close()
            else:
                connection = _Connection(client, server)
                with self._lock:
                    self._connections.add(connection)
                threading.Thread(target=self._serve, args=(connection,), daemon=True).start()

    def _serve(self, connection):
        with connection.client as client, connection.server as server:
            threads = []
            for source, target, gate in ((client, server, self._asking), (server, client, self._answering)):
                source.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                on_the_way = queue.SimpleQueue()
                threads += [
                    threading.Thread(target=self._read, args=(connection, source, on_the_way), daemon=True),
                    threading.Thread(target=connection.deliver, args=(on_the_way, gate, target), daemon=True),
                ]
            for thread in threads:
                thread.start()
            for thread in threads:
                thread.join()
            with self._lock:
                self._connections.remove(connection)

    def _read(self, connection, source, on_the_way):
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                with self._lock:
                    if source is connection.client:
                        self.sent += len(data)
                    else:
                        self.received += len(data)
                        self.round_trips += connection.is_asking
                    connection.is_asking = source is connection.client
                on_the_way.put((time.monotonic() + self.delay / 2, data))
        on_the_way.put(None)


class _Connection:
    def __init__(self, client, server):
        self.client, self.server = client, server
        self.is_asking = False

    def deliver(self, on_the_way, gate, target):
        with contextlib.suppress(OSError):
            for due, data in iter(on_the_way.get, None):
                time.sleep(max(0, due - time.monotonic()))
                gate.wait()
                target.sendall(data)
        gate.wait()  # a stall hides a hang-up too
        self.end()

    def end(self):
        for side in (self.client, self.server):
            with contextlib.suppress(OSError):
                side.shutdown(socket.SHUT_RDWR)
