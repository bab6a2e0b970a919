"""The proxy does to a connection what the team's tests rely on."""

import socket
import socketserver
import threading
import time

import pytest

from tests.team.proxy import Proxy


class Echo(socketserver.BaseRequestHandler):
    def handle(self):
        while data := self.request.recv(100):
            self.request.sendall(data)


@pytest.fixture
def proxy():
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Echo) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        with Proxy(f"postgresql://dev@127.0.0.1:{server.server_address[1]}/shop") as proxy:
            yield proxy
        server.shutdown()


def dial(proxy):
    return socket.create_connection(("127.0.0.1", proxy.port), timeout=30)


def echo(client):
    client.sendall(b"hello")
    return client.recv(100)


def test_it_delays_and_counts_round_trips(proxy):
    assert proxy.url == f"postgresql://dev@127.0.0.1:{proxy.port}/shop"
    proxy.delay, began = 0.02, time.monotonic()
    with dial(proxy) as client:
        assert [echo(client) for _ in range(3)] == [b"hello"] * 3
    assert time.monotonic() - began >= 0.06
    assert (proxy.round_trips, proxy.sent, proxy.received) == (3, 15, 15)


def test_a_stall_holds_bytes_until_it_is_mended(proxy):
    with dial(proxy) as client:
        proxy.stall()
        client.settimeout(0.05)
        with pytest.raises(TimeoutError):
            echo(client)
        proxy.mend()
        client.settimeout(30)
        assert client.recv(100) == b"hello"


def test_refusing_ends_old_and_new_connections(proxy):
    with dial(proxy) as old:
        echo(old)
        proxy.refuse()
        with dial(proxy) as new:
            assert old.recv(100) == new.recv(100) == b""
    proxy.mend()
    with dial(proxy) as client:
        assert echo(client) == b"hello"
