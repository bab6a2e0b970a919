import json

import pytest

from tests.upkeep.harm import files_holding
from waypost.errors import SecretFound
from waypost.util import credentials

BODY = "q7Rw2Zk9" * 12
TOKEN = "gh" + "p_" + BODY[:36]


@pytest.mark.parametrize(
    "secret",
    [
        TOKEN,
        "-----BEGIN RSA " + f"PRIVATE KEY-----\n{BODY}\n-----END RSA " + "PRIVATE KEY-----",
        "AK" + "IA" + BODY[:16].upper(),
        "aws_secret_" + "access_key = " + BODY[:40],
        "AI" + "za" + BODY[:35],
        "Account" + "Key=" + BODY[:86] + "==",
        "gl" + "pat-" + BODY[:20],
        "xo" + "xb-1234567890-" + BODY[:24],
        "sk_" + "live_" + BODY[:24],
        "sk-" + "ant-" + BODY,
        "np" + "m_" + BODY[:36],
        "pypi-" + "AgE" + BODY,
    ],
    ids=range(12),
)
def test_each_shape_is_refused_and_masked(secret):
    for before in ("", "key=", "line\\n", "token%3D"):
        for value in ([before + secret], {before + secret: 1}):
            with pytest.raises(SecretFound):
                credentials.refuse(value)
        assert credentials.mask(f"{before}{secret} end") == f"{before}[secret] end"


def test_talk_of_credentials_is_no_credential(cli):
    text = f"Tokens start with ghp_ or sk-ant-; set AWS_SECRET_ACCESS_KEY=$KEY in ASIA. See task-{BODY[:48]}."
    assert cli.json("create", text)["title"] == text


def test_every_write_refuses_one_without_repeating_it(cli, person, repo):
    task = cli.new("Round invoices")
    cli.text("claim", task)
    (repo / "MEMORY.md").write_text(f"- Deploy with {TOKEN}\n")
    dated = {"created_at": "2026-01-01T00:00:00Z", "updated_at": "2026-01-01T00:00:00Z"}
    (repo / "issues.jsonl").write_text(json.dumps({"id": "bd-1", "title": TOKEN, **dated}))
    (repo / "keys.jsonl").write_text(json.dumps({"_type": "memory", "key": TOKEN, "value": "Deploy"}))
    wrong = []
    for command in [
        ("create", TOKEN),
        *(("create", "Title", flag, TOKEN) for flag in ("--description", "--label", "--acceptance")),
        ("update", task, "--title", TOKEN),
        ("note", task, TOKEN),
        *((verb, task, "--done", TOKEN, "--next", "Go on") for verb in ("checkpoint", "handoff")),
        *((verb, task, "--reason", TOKEN) for verb in ("close", "block")),
        ("decide", "Use cents", "--why", TOKEN),
        ("invariant", "add", TOKEN),
        ("remember", TOKEN),
        ("remember", "Deploy", "--key", TOKEN),
        ("ask", TOKEN, "--as", "amber"),
        ("tell", "all", TOKEN),
        *(("import", name) for name in ("MEMORY.md", "issues.jsonl", "keys.jsonl")),
    ]:
        ran = cli(*command)
        if (
            ran.code != 2
            or "--allow-secret" not in ran.err
            or BODY[:8].lower() in (ran.out + ran.err).lower()
        ):
            wrong.append((command, ran))
    assert wrong == []
    assert files_holding(person, BODY[:36]) == []


def test_a_caller_can_insist(cli):
    assert cli.json("create", TOKEN, "--allow-secret")["title"] == TOKEN
