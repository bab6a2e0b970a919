"""Well-known shapes of credential. Memory is synced, exported and shown to models, so none should get in.

Matching must stay linear: a repeat that can fail is bounded, or cannot run past where the next match starts.
"""

import re
from collections.abc import Callable, Iterator

from waypost.errors import SecretFound
from waypost.hints import Hint

MASK = "[secret]"


def _is_random(text: str) -> bool:
    """Whether it is unlike a path, a name or a placeholder, which are mostly words."""
    in_words = sum(map(len, re.findall("[a-z]{3,}", text)))
    return text not in (text.lower(), text.upper()) and in_words < 0.62 * len(text.replace("/", ""))


def _is_token(text: str) -> bool:
    """Whether what follows its prefix is random, in both cases or in one."""
    body = text[5:200]
    return _is_random(body) or bool(re.search(r"[a-z]\d+[a-z]+\d", body, re.I))


def _is_no_word(key: str) -> bool:
    rest = key[4:]
    has_vowels = sum(map(rest.count, "AEIOUY")) >= 4
    return not (key.startswith("ASIA") and has_vowels) or bool(re.search(r"\d[A-Z]|[^AEIOUY\d]{5}", rest))


def _is_password(text: str) -> bool:
    """Whether it is more than a variable, a plain word or the kind of password that examples have."""
    if re.search(r"^[$%]\(?[A-Za-z_]+[\w)%]*$|^[$\[]\D|[{}]|\*\*\*|\.\.\.", text):
        return False
    stock = r"pass(?:word|wd)?|secret|change|example|test|admin|root|postgres|mysql|guest|user|your|my|dev"
    if len(text) < 6 or len(re.sub(rf"{stock}|here|db|123\d*|xxx+|[_-]", "", text.lower())) < 3:
        return False
    is_words = re.fullmatch(r"[A-Z]?[a-z_-]*|[A-Z_-]*", text)
    return not is_words or (len(text) >= 16 and text.isalpha())


# Not in the middle of a word, though an escape such as \n or %3D may come just before.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-Fa-f]{2}))"
_BASE64 = "[A-Za-z0-9/+]"
# What lies between a name and its value in code, JSON, YAML, XML, a table or a command.
_IS = r"""(?:[\s"'`\\:=>|,\]*(]{1,120}(?:value["']?[:=][ "']{1,3})?)"""
_LINE_END = r"(?:\r?\n|(?:\\r)?\\n)"
_KEY_END = "-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
# A header is a key only with a body: at once, or after some fields or the prefix of a log's line.
_PRIVATE_KEY = (
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    rf"(?:(?:\\[nr]|[\s\"',>#]){{0,80}}(?=[a-z/+]{{0,20}}[A-Z0-9][a-z]?[A-Z0-9]){_BASE64}{{20}}"
    rf"|[ \"',]{{0,3}}{_LINE_END}(?s:(?!-----).){{0,300}}?(?<!{_BASE64}){_BASE64}{{60}})"
    rf"(?:(?s:(?!-----).){{0,50000}}?{_KEY_END}"
    rf"|{_BASE64}*=*(?:{_LINE_END}(?:[^\n]{{0,80}}?{_BASE64}{{60,}}|[ \t]*{_BASE64}+=*(?![^\r\n\\\"]))=*)*)"
)
# What is left of a key when only the end of some output is kept.
_KEY_ENDING = rf"\A(?:[A-Za-z0-9/+=]*\r?\n)+{_KEY_END}"
# Colour codes and the like, as a terminal gets them and as programs spell them.
_ESCAPE = r"(?:[\x1b\u241b]|\\(?:e|033|x1[bB]|u001[bB]))(?:\[[0-?]{0,60}[@-~]|\(B)"
_ESCAPE_SIGNS = ("\x1b", "\u241b", "\\e", "\\033", "\\x1", "\\u001")
# Every shape but the password in a URL has at least so many of these characters in a row. Most text has not.
_SHORTEST_RUN = b"x" * 20
_IN_A_RUN = bytes(120 if bytes([code]).isalnum() or code in b"_/+~.-" else 32 for code in range(256))
_SHORTEST = len("://:secret@h")

# A name; lower-case text that any match contains, which spares everyday text the pattern; the pattern, whose
# last group, if it has one, is the secret; and any test that the secret must pass.
_SHAPES: tuple[tuple[str, tuple[str, ...], str, Callable[[str], bool] | None], ...] = (
    ("a private key", ("private key",), _PRIVATE_KEY, None),
    ("an AWS access key", ("akia", "asia"), _START + r"A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])", _is_no_word),
    (
        "an AWS secret key",
        ("secret",),
        rf"(?i:secret[_ .-]?(?:access[_ .-]?)?key|aws[_ .-]?secret){_IS}({_BASE64}{{40,}}=*)",
        _is_random,
    ),
    (
        "an AWS session token",
        ("session", "security"),
        rf"(?i:(?:session|security)[_ .-]?token){_IS}({_BASE64}{{100,}}=*)",
        _is_random,
    ),
    (
        "an Azure key",
        ("account", "storage", "azure", "access"),
        rf"(?i:(?:account|storage|azure|access)[\w .-]{{0,24}}key\d?){_IS}"
        rf"({_BASE64}{{86}}==|{_BASE64}{{43}}=)",
        _is_random,
    ),
    ("a Google API key", ("aiza",), _START + r"AIza[\w-]{35,}", None),
    (
        "a Google OAuth secret",
        ("gocspx-", "ya29."),
        _START + r"(?:GOCSPX-[\w-]{24,}|ya29\.(?:\w\.)?[\w-]{20,}(?:\.[\w-]{8,})*)",
        _is_token,
    ),
    (
        "a GitHub token",
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
        _START + r"(?:gh[pousr]_[A-Za-z0-9]{36,}|github_pat_\w{50,})",
        None,
    ),
    (
        "a GitLab token",
        tuple(
            f"gl{kind}-"
            for kind in ("pat", "rt", "rtr", "dt", "ptt", "cbt", "ft", "imt", "oas", "soat", "agent")
        ),
        _START + r"gl(?:pat|rtr?|dt|ptt|cbt|ft|imt|oas|soat|agent)-[\w-]{20,}(?:\.[\w-]{2,})*",
        _is_token,
    ),
    (
        "a Slack token",
        ("xox", "xapp-"),
        _START + r"(?:(?:xoxe\.)?xox[abceprs]-(?:\d{6,20}-[\w-]{10,}|\d-[\w-]{40,})|xapp-\d-[\w-]{30,})",
        None,
    ),
    (
        "a Slack webhook",
        ("hooks.slack.com",),
        r"hooks\.slack\.com/services/T\w{8,12}/B\w{8,12}/(\w{24,})",
        _is_token,
    ),
    ("a Stripe key", ("k_live_",), _START + r"[sr]k_live_[A-Za-z0-9]{20,}", None),
    ("a webhook secret", ("whsec_",), _START + rf"whsec_{_BASE64}{{24,}}=*", _is_token),
    (
        "a model provider's key",
        ("sk-",),
        _START + r"sk-(?:(?:ant|proj|svcacct|admin|None|or-v1)-[\w-]{40,}|[A-Za-z0-9]{48,})",
        _is_token,
    ),
    (
        "a model provider's key",
        ("hf_", "gsk_", "xai-", "pplx-"),
        _START + r"(?:hf_|gsk_|xai-|pplx-)[A-Za-z0-9]{34,}",
        _is_token,
    ),
    ("an npm token", ("npm_",), _START + r"npm_[A-Za-z0-9]{36,}", None),
    ("a PyPI token", ("pypi-age",), _START + r"pypi-AgE[\w-]{50,}", None),
    ("a Docker token", ("dckr_",), _START + r"dckr_[po]at_[\w-]{27,}", _is_token),
    ("a DigitalOcean token", ("_v1_",), _START + r"do[opr]_v1_[a-f0-9]{64,}", None),
    ("a Shopify token", ("shp",), _START + r"shp(?:at|ca|pa|ss)_[a-fA-F0-9]{32,}", None),
    ("a SendGrid key", ("sg.",), _START + r"SG\.[\w-]{22}\.[\w-]{43,}", None),
    ("a Vault token", ("hvs.", "hvb."), _START + r"hv[sb]\.[\w-]{24,}", _is_token),
    ("a Linear key", ("lin_api_",), _START + r"lin_api_[A-Za-z0-9]{40,}", None),
    (
        "an Authorization header",
        ("authorization",),
        rf"(?i:authorization{_IS}(?:bearer|basic|token) )([\w/+~-]{{20,}}(?:\.[\w/+~-]+)*=*)",
        _is_token,
    ),
    (
        "a password in a URL",
        ("@",),
        r"""://([^\s:/"'<>]{0,100}):(?!\d+[?#,])(?!\1@)([^\s/"'<>]{1,200})@(?=[\w\[$({/])""",
        _is_password,
    ),
)


def refuse(value: object, where: str = "That text") -> None:
    """Raise if any string in `value` looks like a credential. The message never repeats it."""
    for text in _suspects(value):
        for _, _, name in _found(text):
            raise SecretFound(
                f"{where} holds what looks like {name}, so nothing was written. Leave it out.",
                Hint("write it anyway, if it is no real credential", allow_secret=True),
            )


def may_be_in(json: bytes) -> bool:
    """A quick look at a value, written as JSON with no needless escapes. If not, `refuse` would pass it."""
    return (
        _SHORTEST_RUN in json.translate(_IN_A_RUN)
        or (b"@" in json and b"://" in json)
        or (b"\\" in json and (b"\\\\" in json or b"\\u001b" in json))
        or b"\xe2\x90\x9b" in json
    )


def mask(text: str) -> str:
    """The text with each credential replaced by a placeholder."""
    parts, done = [], 0
    for start, end, _ in sorted(_found(text)):
        if start >= done:
            parts += [text[done:start], MASK]
        done = max(done, end)
    text = "".join(parts) + text[done:]
    return re.sub(_KEY_ENDING, MASK, text) if "PRIVATE KEY" in text else text


def _found(text: str) -> Iterator[tuple[int, int, str]]:
    """Where each credential starts and ends, and its name. They may overlap."""
    if not any(map(text.__contains__, _ESCAPE_SIGNS)):
        yield from _matches(text)
        return
    from bisect import bisect_left, bisect_right

    # A colour code may part a token from the word before it, or lie inside one, as grep's do.
    yield from _matches(re.sub(_ESCAPE, lambda code: " " * len(code[0]), text))
    places, removed = [], [0]
    for code in re.finditer(_ESCAPE, text):
        places.append(code.start() - removed[-1])
        removed.append(removed[-1] + len(code[0]))
    for start, end, name in _matches(re.sub(_ESCAPE, "", text)):
        yield start + removed[bisect_right(places, start)], end + removed[bisect_left(places, end)], name


def _matches(text: str) -> Iterator[tuple[int, int, str]]:
    lower = text.lower()
    for name, signs, pattern, is_real in _SHAPES:
        for sign in signs:
            if sign in lower:
                for match in re.finditer(pattern, text, re.ASCII):
                    secret = match.lastindex or 0
                    if is_real is None or is_real(match[secret]):
                        yield *match.span(secret), name
                break


def _suspects(value: object) -> list[str]:
    """The strings in `value`, less those that plainly hold no credential. An import asks this of millions."""
    found = []
    pending = [value]
    for one in pending:
        if isinstance(one, str):
            if len(one) >= _SHORTEST and (
                _SHORTEST_RUN in one.encode("ascii", "replace").translate(_IN_A_RUN)
                or ("@" in one and "://" in one)
                or "\\" in one
                or "\x1b" in one
                or "\u241b" in one
            ):
                found.append(one)
        elif isinstance(one, dict):
            pending += one
            pending += one.values()
        elif isinstance(one, (list, tuple)):
            pending += one
    return found
