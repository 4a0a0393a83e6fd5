"""Every credential here is made up."""

import json
import random
import string

import pytest

from hooklint.core.secrets import mask_secrets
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
        "mcp__plugin_context7_context7__resolve-library-id",
    ],
)
def test_ordinary_code_stays(text):
    assert mask_secrets(text) == text


def test_a_private_key_keeps_its_lines():
    masked = mask_secrets("-----BEGIN PRIVATE KEY-----\n" + "AAAABBBB" * 8 + "\nCCCC\n-----END PRIVATE KEY-----")
    assert masked.split("\n")[1:3] == ["*" * 64, "****"]


@pytest.mark.parametrize("character", ["\u200b", "\u2060", "\ufeff", "\u00ad", "\u3164", "\U000e0041", "\U000e0101"])
def test_an_invisible_character_is_spelt_out(character):
    assert printable(f"caf\u00e9{character}") == "caf\u00e9" + ascii(character)[1:-1]
