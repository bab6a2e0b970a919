import json

import pytest

from tests.upkeep.harm import files_holding
from waypost.errors import SecretFound
from waypost.util import credentials

BODY = "q7Rw2Zk9" * 12
TOKEN = "gh" + "p_" + BODY[:36]
BEGIN, END = (f"-----{word} RSA PRIVATE KEY-----" for word in ("BEGIN", "END"))
PREFIXES = (
    "sk-admin- sk-proj- sk- xapp-1- xoxe.xoxp-1- glrt- gldt- glptt- GOCSPX- ya29. ya29.c. whsec_ "
    "hf_ gsk_ xai- dckr_pat_ hvs. lin_api_ npm_ AIza"
)


@pytest.mark.parametrize(
    "secret",
    [
        TOKEN,
        "-----BEGIN RSA " + f"PRIVATE KEY-----\n{BODY}\n-----END RSA " + "PRIVATE KEY-----",
        "AK" + "IA" + BODY[:16].upper(),
        "AI" + "za" + BODY[:35],
        "gl" + "pat-" + BODY[:20],
        "xo" + "xb-1234567890-" + BODY[:24],
        "sk_" + "live_" + BODY[:24],
        "sk-" + "ant-" + BODY,
        "np" + "m_" + BODY[:36],
        "pypi-" + "AgE" + BODY,
        *(prefix + BODY for prefix in PREFIXES.split()),
        "AS" + "IA" + BODY[:16].upper(),
        "AS" + "IA" + "QWRTZKPLMNBVCXAD",
        "sk-" + "or-v1-" + "0a1b" * 16,
        "dop" + "_v1_" + "0a1b" * 16,
        "shp" + "at_" + "0a1b" * 8,
        f"SG.{BODY[:22]}.{BODY[:43]}",
        f"{BEGIN}\\n{BODY}\\n{END}",
        f"{BEGIN} {BODY} {END}",
        f"{BEGIN}\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0A1B\n\n{BODY}\n{END}",
        f"{BEGIN}\nweb-1 | {BODY}\nweb-1 | {END}",
        f"{BEGIN}\n{BODY}\n{BODY}",
    ],
    ids=lambda secret: secret[:5],
)
def test_each_shape_is_refused_and_masked(secret):
    for before in (
        "",
        "key=",
        "line\\n",
        "token%3D",
        "is\x1b[1;32m",
        "\\033[0m",
        "\\u001b[31m",
        "\x1b(B",
        "键",
    ):
        for value in ([before + secret], {before + secret: 1}):
            with pytest.raises(SecretFound):
                credentials.refuse(value)
        assert credentials.mask(f"{before}{secret} end") == f"{before}[secret] end"


@pytest.mark.parametrize(
    ("secret", "places"),
    [
        (
            BODY[:40],
            [
                "aws_secret_access_key = @@",
                "aws_secret_access_key          = @@ # aligned",
                '{"SecretAccessKey": "@@", "Region": "eu"}',
                '{\\"secretAccessKey\\": \\"@@\\"}',
                "AWS_SECRET_KEY='@@' make",
                "aws configure set aws_secret_access_key @@",
                "--secret-access-key @@",
                "<SecretAccessKey>@@</SecretAccessKey>",
                "| Secret access key | `@@` |",
                "- name: AWS_SECRET_ACCESS_KEY\n  value: @@\n",
                '\x1b[34m"SecretAccessKey"\x1b[0m: \x1b[32m"@@"\x1b[0m',
                "curl -H 'Authorization: Bearer @@' localhost",
            ],
        ),
        (BODY * 2, ["AWS_SESSION_TOKEN=@@"]),
        (
            BODY[:86] + "==",
            ["AccountKey=@@;Next=1", "AZURE_STORAGE_KEY=@@", 'storageAccountKey: "@@"', "--account-key @@"],
        ),
        (BODY[:12], ["postgres://app:@@@db.internal:5432/shop", "redis://:@@@cache", "amqp://a:@@@[::1]"]),
        ("Tr0ub@dor&3", ["mongodb+srv://app:@@@cluster/shop, says dev@shop.test"]),
        (f"{TOKEN[:4]}\x1b[m\x1b[K{TOKEN[4:]}", ["key=\x1b[01;31m\x1b[K@@\x1b[0m end"]),
        (f"{BEGIN}\n{BODY}\n{BODY[:9]}", ["Cut short: @@", "@@\nThe rest stays."]),
    ],
    ids=range(7),
)
def test_only_the_secret_is_masked(secret, places):
    for place in places:
        text = place.replace("@@", secret, 1)
        with pytest.raises(SecretFound):
            credentials.refuse(text)
        masked = credentials.mask(text)
        assert masked == place.replace("@@", "[secret]", 1)
        credentials.refuse(masked)


def test_what_only_resembles_one_is_left_alone():
    passwords = "postgres password changeme ${DB_PASSWORD} $PGPASS2 <password> **** YOUR_PASSWORD test123 %s"
    for text in [
        f"The file starts with {BEGIN} and ends with {END}.",
        f"Look for {BEGIN}\nin commit {'0a1b' * 10}.",
        f"{BEGIN}\n...\n{END}",
        *("ASIA" + rest for rest in ("PACIFICNORTHWEST", "PACIFICSALES2024", "PACIFICOPERATIONS")),
        "secret_access_key: /home/deploy/secrets/aws/production/credentials",
        "secret_access_key: /Users/Alice/Library/Application/Secrets/Production2/key.txt",
        "secretAccessKey = " + "x" * 40,
        "sk-admin-" + "dashboard-needs-a-new-layout-for-small-screens",
        "glrt-" + "tokens-are-for-the-runners",
        "whsec_" + "x" * 32,
        "Authorization: Bearer YOUR_ACCESS_TOKEN_GOES_HERE",
        *(f"postgres://postgres:{password}@localhost/shop" for password in passwords.split()),
        "amqp://shop2024:shop2024@localhost",
        "ssh://git@forge.test:22/shop http://localhost:8080?to=Dev1@shop.test http://localhost:3000/@dev",
    ]:
        credentials.refuse(text)
        assert credentials.mask(text) == text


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
