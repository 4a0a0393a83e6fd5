"""Every credential here is made up."""

import json
import random
import string

import pytest

from hooklint.core.secrets import credentials_in, mask_secrets
from hooklint.core.text import printable

LABELLED = [
    "curl -H 'Authorization: token {}'",
    'curl -H "Authorization: Bearer {}"',
    "curl -H 'X-Api-Key: {}'",
    "curl -u bob:{} example.invalid",
    "psql postgres://bob:{}@db.invalid/shop",
    "redis://:{}@db.invalid",
    "https://example.invalid/?access_token={}&page=2",
    "DB_PASS={} ./a.sh",
    "PGPASSWORD='{}' psql",
    "TOKEN=${{TOKEN:-{}}}",
    "./a.sh --client-secret {}",
    "./a.sh --password={}",
    "mysql -u root -p{} shop",
    "sshpass -p {} ssh host",
    "sshpass -p{} ssh host",
    "DBPASS={} GHTOKEN=$X ./a.sh",
    "GHTOKEN={} ./a.sh",
    "PASSWORD2={}",
    "PASSWORD='${}'",
    "PASSWORD='a\"{}'",
    "./a.sh --password=my,{}",
    "psql postgres://bob:p@s$/{}@db.invalid/shop",
    "curl -H 'Cookie: a=b; sid={}'",
    "echo {} | docker login --password-stdin",
    "Connect-Shop -Password {}",
    '["--token",  "{}"]',
    "os.environ.get('API_TOKEN', '{}')",
    "process.env.API_TOKEN || '{}'",
    "get(url, auth=('bob', '{}'))",
    "token: str = '{}'",
    'apiToken = "{}"',
    '{{"password": "{}"}}',
]


@pytest.mark.parametrize("form", LABELLED)
@pytest.mark.parametrize("secret", ["marmalade", "hunter2!x"])
@pytest.mark.parametrize("written", [str, json.dumps])
def test_a_label_gives_even_a_plain_word_away(form, secret, written):
    text = written(form.format(secret))
    masked = mask_secrets(text)
    assert secret[:4] not in masked
    assert secret[-3:] not in masked
    assert len(masked) == len(text)


@pytest.mark.parametrize("form", ["./a.sh {}", "https://example.invalid/hook/{}/send", "acme_live_{}", "bot1234:{}"])
@pytest.mark.parametrize(
    ("alphabet", "length"),
    [("0123456789abcdef", 32), (string.ascii_letters + string.digits, 24), (string.ascii_letters + "0123456789+/", 40)],
)
def test_generated_tokens_need_no_label(form, alphabet, length):
    chance = random.Random(1)
    tokens = ["".join(chance.choices(alphabet, k=length)) for _ in range(200)]
    shown = [token for token in tokens if token[8:16] in mask_secrets(form.format(token))]
    assert len(shown) <= 4


@pytest.mark.parametrize(
    "text",
    [
        'bash "$CLAUDE_PROJECT_DIR"/.claude/hooks/validate-commit-message-v2.sh',
        'curl -H "Authorization: Bearer $API_TOKEN" -u "$USER:$PASS"',
        'token = os.environ.get("TOKEN")',
        "const password = options.password;",
        "PASSWORD_FILE=/run/secrets/db",
        "PWD=/home/bob/shop",
        "hookSpecificOutput.permissionDecisionReason getElementsByTagNameNS",
        "claude-3-5-sonnet-20241022 x86_64-unknown-linux-gnu 2024-01-01T10-00-00",
        '{"key": "command", "passed": true, "bypass": "never"}',
        "BYPASS=never OLDPWD=here http://localhost:8080/users/bob@example.invalid ssh://git@example.invalid",
        'for word in ["token", "secret", "password"]: run(["--token", "--quiet"])',
        "internationalization DISALLOWEDTOOLNAMES dangerouslyskippermissions",
        "mcp__plugin_context7_context7__resolve-library-id",
    ],
)
def test_ordinary_code_stays(text):
    assert mask_secrets(text) == text


@pytest.mark.parametrize("token", ["kqzjxwvbnmtrplhgfdsc", "JBSWY3DPEHPK3PXP", "xapp-1-A012345-1234567890-abcdef"])
def test_a_token_in_one_letter_case(token):
    assert token[-10:] not in mask_secrets(token)


def test_a_credential_stays_masked_away_from_its_label():
    known = credentials_in('# first pass: continue\nTOKEN=marmalade\nargs = ["--password",\n  "gooseberry"]')
    assert mask_secrets("continue marmalade, gooseberry", known) == "continue *********, **********"


def test_a_private_key_keeps_its_lines():
    masked = mask_secrets("-----BEGIN PRIVATE KEY-----\n" + "AAAABBBB" * 8 + "\nCCCC\n-----END PRIVATE KEY-----")
    assert masked.split("\n")[1:3] == ["*" * 64, "****"]


@pytest.mark.parametrize("character", ["\u200b", "\u2060", "\ufeff", "\u00ad", "\u3164", "\U000e0041", "\U000e0101"])
def test_an_invisible_character_is_spelt_out(character):
    assert printable(f"caf\u00e9{character}") == "caf\u00e9" + ascii(character)[1:-1]
