"""A hub's URL, and the password that must stay out of it. This module needs no driver."""

import re
from urllib.parse import unquote

from waypost.errors import BadInput

_SCHEMES = ("postgresql://", "postgres://")
_SECRET_KEYS = ("password", "sslpassword", "oauth_client_secret")
# The message never repeats the URL, since a password may be anywhere in one that does not parse.
MALFORMED = (
    "That is not a PostgreSQL URL. Write it as postgresql://USER@HOST:PORT/DATABASE or "
    "postgresql://?service=NAME, and put the password in ~/.pgpass or PGPASSWORD."
)


def split(url: str) -> tuple[str, dict[str, str]]:
    """The URL without its passwords, and those by their names in libpq."""
    if not url.startswith(_SCHEMES) or not url.isprintable():
        raise BadInput(MALFORMED)
    scheme, _, rest = url.partition("://")
    secrets = {}
    if login := re.match(r"([^@/:?]*)(?::([^@/]*))?@", rest):
        rest = rest[login.end() :]
        if login[2]:
            secrets["password"] = unquote(login[2])
    place, _, query = rest.partition("?")
    kept = []
    for pair in filter(None, query.split("&")):
        key, _, value = pair.partition("=")
        if unquote(key).lower() in _SECRET_KEYS:
            secrets[unquote(key).lower()] = unquote(value)
        else:
            kept.append(pair)
    # A bare @ or / in a password would leave part of it where the host or the database belongs.
    ports = re.findall(r":([^,]*)", re.sub(r"\[.*?\]", "", place.partition("/")[0]))
    is_stray = any(not re.fullmatch(r"user=.*|\w+=[^@]*", pair) for pair in kept)
    if "@" in place or is_stray or not all(port.isdigit() for port in ports if port):
        raise BadInput(MALFORMED)
    user = f"{login[1]}@" if login and login[1] else ""
    return f"{scheme}://{user}{place}{'?' if kept else ''}{'&'.join(kept)}", secrets


def without_password(url: str) -> str:
    """The URL as it may be stored, shown or passed to another process."""
    return split(url)[0]
