"""Well-known shapes of credential. Memory is synced, exported and shown to models, so none should get in."""

import re
from collections.abc import Iterator

from waypost.errors import SecretFound
from waypost.hints import Hint

MASK = "[secret]"

# By name: text that any match must contain, which spares everyday writes the patterns, and the pattern.
_SHAPES = {
    "a private key": (
        ("PRIVATE KEY",),
        r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?s:.*?)(?:-----END [A-Z0-9 ]{0,50}-----|\Z)",
    ),
    "an AWS access key": (("AKIA", "ASIA"), r"A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])"),
    "an AWS secret key": (
        ("secret_access_key", "SECRET_ACCESS_KEY"),
        r"(?i:(?:aws_)?secret_access_key)[\"' :=]{1,6}[A-Za-z0-9/+]{40}",
    ),
    "a Google API key": (("AIza",), r"AIza[\w-]{35}"),
    "an Azure storage key": (("AccountKey=",), r"AccountKey=[A-Za-z0-9/+]{86}=="),
    "a GitHub token": (
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
        r"gh[pousr]_[A-Za-z0-9]{36,}|github_pat_\w{50,}",
    ),
    "a GitLab token": (("glpat-",), r"glpat-[\w.-]{20,}"),
    "a Slack token": (("xox",), r"xox[abeprs]-\d{6,}-[\w-]{10,}"),
    "a Stripe key": (("k_live_",), r"[sr]k_live_[A-Za-z0-9]{20,}"),
    "a model provider's key": (("sk-",), r"sk-(?:ant|proj|svcacct)-[\w-]{40,}|sk-[A-Za-z0-9]{48}"),
    "an npm token": (("npm_",), r"npm_[A-Za-z0-9]{36}"),
    "a PyPI token": (("pypi-AgE",), r"pypi-AgE[\w-]{50,}"),
}
# Not in the middle of a word, though an escape such as \n or %3D may come just before.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-Fa-f]{2}))"
# What is left of a key when only the end of some output is kept.
_KEY_ENDING = r"\A(?:[A-Za-z0-9/+=]*\r?\n)+-----END [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,6}-----"


def refuse(value: object, where: str = "That text") -> None:
    """Raise if any string in `value` looks like a credential. The message never repeats it."""
    for text in _strings(value):
        for name, pattern in _likely(text):
            if pattern.search(text):
                raise SecretFound(
                    f"{where} holds what looks like {name}, so nothing was written. Leave it out.",
                    Hint("write it anyway, if it is no real credential", allow_secret=True),
                )


def mask(text: str) -> str:
    """The text with each credential replaced by a placeholder."""
    for _, pattern in _likely(text):
        text = pattern.sub(MASK, text)
    return re.sub(_KEY_ENDING, MASK, text) if "PRIVATE KEY" in text else text


def _likely(text: str) -> Iterator[tuple[str, re.Pattern[str]]]:
    for name, (signs, pattern) in _SHAPES.items():
        if any(sign in text for sign in signs):
            yield name, re.compile(f"{_START}(?:{pattern})")


def _strings(value: object) -> Iterator[str]:
    pending = [value]
    while pending:
        match pending.pop():
            case str(text):
                yield text
            case dict(fields):
                pending.extend((*fields, *fields.values()))
            case list(items) | tuple(items):
                pending.extend(items)
