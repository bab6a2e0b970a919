"""A throwaway PostgreSQL server on loopback, for the demo and the tests."""

import os
import pwd
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from waypost.errors import WaypostError

HOST = "127.0.0.1"
TRUSTED = "trusted"  # members of this role, if one is made, need no password
_START_SECONDS = 60
# Debian, Red Hat and Homebrew keep the server's programs off the PATH.
_PLACES = ("usr/lib/postgresql/*/bin", "usr/pgsql-*/bin", "opt/homebrew/opt/postgresql@*/bin")
# Stops the server when its input closes, which it does however we die. The folder goes if we did.
_KEEPER = """
"$@" </dev/null & server=$!
exec 3<&0
(
  read -r how <&3
  while kill -s "${how:-QUIT}" $server; do sleep 0.2; done
  [ -n "$how" ] || { rm -rf data log; rmdir "$PWD"; }
) &
wait $server
"""


def programs() -> Path:
    """The folder of the newest server that is installed."""
    found = [path for place in _PLACES for path in sorted(Path("/").glob(f"{place}/initdb"), reverse=True)]
    if on_path := shutil.which("initdb"):
        found.append(Path(on_path).resolve())
    if not found:
        raise WaypostError("PostgreSQL's server is not installed. On Debian: apt-get install postgresql.")
    return found[0].parent


class Server:
    """A server with its files in `folder`. Its superuser has a random name and needs no password."""

    def __init__(self, folder: Path, *, durable: bool = False) -> None:
        self.folder = folder
        self.programs = programs()
        self.user = f"admin_{secrets.token_hex(8)}"
        self.port = _free_port()
        self._data = folder / "data"
        self._durable = durable
        self._keeper: subprocess.Popen[bytes] | None = None
        self._how: dict[str, Any] = {"cwd": folder, "env": {"PATH": os.defpath, "LC_ALL": "C"}}
        if os.geteuid() == 0:  # the server refuses to run as root
            nobody = pwd.getpwnam("nobody")
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)
            self._how |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        options = ["--no-sync", "--encoding=UTF8", "--locale=C", "--auth=reject", "--wal-segsize=1"]
        command = [str(self.programs / "initdb"), "-D", str(self._data), "-U", self.user, *options]
        made = subprocess.run(command, capture_output=True, text=True, **self._how)
        if made.returncode:
            raise WaypostError(f"PostgreSQL could not make its files: {made.stderr.strip()}")
        rules = ((self.user, "trust"), (f"+{TRUSTED}", "trust"), ("all", "scram-sha-256"))
        (self._data / "pg_hba.conf").write_text(
            "".join(f"host all {who} {HOST}/32 {how}\n" for who, how in rules)
        )

    def url(self, database: str = "postgres", user: str | None = None) -> str:
        return f"postgresql://{user or self.user}@{HOST}:{self.port}/{database}"

    def start(self) -> None:
        """Start it, on the same port each time, and wait until it takes connections."""
        settings = {
            "listen_addresses": HOST,
            "port": self.port,
            "unix_socket_directories": "",
            "fsync": "on" if self._durable else "off",
            "max_connections": 200,
            "max_wal_size": "128MB",
        }
        command = [str(self.programs / "postgres"), "-D", str(self._data)]
        command += [f"--{name}={value}" for name, value in settings.items()]
        with open(self.folder / "log", "ab") as log:
            self._keeper = subprocess.Popen(
                ["/bin/sh", "-c", _KEEPER, "sh", *command],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **self._how,
            )
        deadline = time.monotonic() + _START_SECONDS
        while not self._is_ready():
            if self._keeper.poll() is not None or time.monotonic() > deadline:
                self.stop()
                last = (self.folder / "log").read_text(errors="replace").splitlines()[-3:]
                raise WaypostError(f"PostgreSQL did not start: {' '.join(last)}")
            time.sleep(0.01)

    def stop(self, *, crash: bool = False) -> None:
        """Stop it and wait. After a `crash`, the next start recovers from the log."""
        if keeper := self._keeper:
            self._keeper = None
            keeper.communicate(b"QUIT\n" if crash else b"INT\n")

    def _is_ready(self) -> bool:
        try:
            return (self._data / "postmaster.pid").read_text().split()[-1:] == ["ready"]
        except FileNotFoundError:
            return False


@contextmanager
def throwaway(*, durable: bool = False) -> Iterator[Server]:
    """A running server in a scratch folder. Both are gone afterwards."""
    with tempfile.TemporaryDirectory(prefix="waypost-hub-", dir=_scratch()) as folder:
        server = Server(Path(folder), durable=durable)
        try:
            server.start()
            yield server
        finally:
            server.stop(crash=True)


def _scratch() -> Path:
    """The folder for temporary files or, for root, the nearest above it that another user can enter."""
    usual = Path(tempfile.gettempdir()).resolve()
    if os.geteuid():
        return usual
    for folder in (usual, *usual.parents[:-1]):
        if all(one.stat().st_mode & 0o001 for one in (folder, *folder.parents)):
            return folder
    return Path("/tmp")


def _free_port() -> int:
    """One below those that the system hands out, so that no connection takes it during a restart."""
    for _ in range(100):
        port = 10_000 + secrets.randbelow(20_000)
        with suppress(OSError), socket.socket() as probe:
            probe.bind((HOST, port))
            return port
    raise WaypostError(f"No port of {HOST} is free for PostgreSQL.")
