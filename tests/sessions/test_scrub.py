"""Fake secrets are put together here, so that no scanner finds one in the repository."""

import json
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lore_ls.text.scrub import scrub

RANDOM = "q7Zk2Lm9Xw4Rt8Vb1Nc6Hy3Jd5Fg0PsA" * 4
HEX = "9f86d081884c7d65" * 4
WORD = "hunter" + "2x"
KEY_ROWS = "\n".join([RANDOM[:64], RANDOM[3:67], RANDOM[7:31] + "=="])
BEGIN, END = (f"-----{edge} RSA PRIVATE" + " KEY-----" for edge in ("BEGIN", "END"))

TOKENS = [
    *((f"gh{kind}_" + RANDOM[:36], "github-token") for kind in "pousr"),
    ("github_pat_" + RANDOM[:22] + "_" + RANDOM[:59], "github-token"),
    ("sk-" + RANDOM[:16], "api-key"),
    ("sk-" + "abcdefghijklmnopqrstuvwx", "api-key"),
    ("sk-" + "ant-api03-" + RANDOM[:40] + "-_" + RANDOM[:40], "api-key"),
    ("gsk_" + RANDOM[:52], "api-key"),
    ("AKIA" + RANDOM[:16].upper(), "aws-key"),
    ("ASIA" + RANDOM[:16].upper(), "aws-key"),
    ("AIza" + RANDOM[:35], "google-api-key"),
    ("ya29." + RANDOM[:60], "google-token"),
    ("xox" + "b-1234567890-" + RANDOM[:24], "slack-token"),
    ("hf_" + RANDOM[:34], "hf-token"),
    ("sk_" + "live_" + RANDOM[:24], "stripe-key"),
    ("whsec_" + RANDOM[:32], "stripe-key"),
    ("npm_" + RANDOM[:36], "npm-token"),
    ("glpat-" + RANDOM[:20], "gitlab-token"),
    ("pypi-" + "AgEIcHlwaS5vcmc" + RANDOM[:70], "pypi-token"),
    (f"eyJ{RANDOM[:20]}.eyJ{RANDOM[:30]}.{RANDOM[:43]}", "jwt"),
    (f"SG.{RANDOM[:22]}.{RANDOM[:43]}", "token"),
    ("shpat_" + HEX[:32], "token"),
    ("dop_v1_" + HEX, "token"),
    ("hvs." + RANDOM[:90], "token"),
    ("123456789:AA" + RANDOM[:33], "token"),
]

PLACES = [
    '"password": "§"', "{'passwd': '§', 'port': 1}", "password: §", "password = §", 'password: str = "§"',
    'token := "§"', "'secret' => '§',", "SECRET_KEY=§", "export DB_PASS=§ && run", "API key: §", "**Password:** §",
    "aws_secret_access_key = §", "AWS_SESSION_TOKEN=§", 'os.environ["API_KEY"] = "§"', "connect(password='§')",
    "//registry.example.com/:_authToken=§", "https://example.com/?access_token=§&page=2", "Server=db;Pwd=§;Port=1",
    "postgres://app:§@db/shop", "redis://:§@cache:6379", "git clone https://ci:§@example.com/a.git", "smb://a@b.c:§@nas",
    "Authorization: Bearer §", 'curl -H "authorization: Basic §" example.com', '{"Authorization": "token §"}',
    "X-Api-Key: §", "curl -s -u admin:§ example.com", "mysql -u root -p§ shop", "deploy --password § --fast",
    "sshpass -p '§' ssh host", "The password is §", "machine example.com login ci password §", "<password>§</password>",
    "CREATE USER a IDENTIFIED BY '§';", "ALTER ROLE a PASSWORD '§';", "- name: DB_PASSWORD\n  value: §",
]  # fmt: skip

HARMLESS = [
    "task-scheduler-retry-policy.md", "token = get_token(request)", f"commit {HEX[:40]}", f"sha256:{HEX}",
    "sk-learn-compatible-estimator-api", "sk-ecdsa-sha2-nistp256@openssh.com", "npm_config_registry_url_override",
    "password = os.environ['DB_PASSWORD']", "self.token = token", "login(user=user, password=password)",
    "def login(password: str, token: str | None = None):", "def load(keyfile=None, password=None):",
    "private_key: Ed25519PrivateKey", "token = self.tokens[0]", "token = Keyword", "const token = await fetchToken();",
    "if password == other:", "max_tokens: 4096", "API_KEY=$API_KEY", "token: ${{ secrets.GITHUB_TOKEN }}",
    'password = ""', 'password = "${DB_PASSWORD}"', "API_KEY=<your key>", 'getpass("Password: ") or ask("again")',
    'url = "?token=" + token + "&a=1"', "password: The password of the user.", "The password is required.",
    'f"Authorization: Bearer {token}"', "Bearer authentication is used.", "http://localhost:8080/a@b", "PWD=/srv/app",
    "ssh://git@example.com:22/a.git", "postgres://app:${PASSWORD}@db/shop", '"key": "retry-policy"', "mkdir -p src",
    "id 7d1c0a52-3f6e-4b7a-9c11-5e2f8a90b3d4", "key: PKey<Private>, then more", "Wrap it in `<private>` tags.",
    f'START = "{BEGIN}"\nEND = "{END}"', "tests pass: 41", "İİ secret: none",
    "--- PASS: TestRefund_Over100", "    --- PASS: TestRefund/over_100 (0.00s)", "--- PASS: FuzzParse2",
    "PASS: test_refund_over100", "PASS: tests/refund-v2.sh", "PASS: pay_test.go:120: Suite.Refund", "PASS: sum6 (3 ms)",
    "MAX_TOKEN=4096", "export LLM_MAX_OUTPUT_TOKEN=128_000", '{"max_token": "4096"}', "maxToken: 128000", "USE_TOKEN=1",
    "COST_PER_TOKEN=0.00003", "MIN_PASSWORD=12", "REQUIRE_PASSWORD=yes", "RENDER_PASS=2", "bypass: ipv6only",
]  # fmt: skip


def escaped(text):
    """As it stands in a shell's output, in a tool's arguments, and in those inside a transcript."""
    dumps = partial(json.dumps, ensure_ascii=False)
    return [text, dumps(f"line\n{text}\nnext"), dumps(dumps({"command": f"line\n{text}\nnext"}))]


@pytest.mark.parametrize(("token", "label"), TOKENS)
def test_a_token_goes_wherever_it_stands(token, label):
    for frame in ("§", "Use § here.", "(§)", "a\\n§\\n", "\x1b[32m§\x1b[0m", "next=%22§%22", "鍵は§です"):
        assert scrub(frame.replace("§", token)) == frame.replace("§", f"[REDACTED:{label}]")


@pytest.mark.parametrize("place", PLACES)
def test_a_secret_is_known_by_its_place_and_nothing_else_goes(place):
    for text in escaped(place):
        before, after = text.split("§")
        labels = ("secret", "uri-password", "authorization")
        assert scrub(before + WORD + after) in [f"{before}[REDACTED:{label}]{after}" for label in labels]


@pytest.mark.parametrize(
    ("place", "value"),
    [
        ('"password": "§"', "x"),
        ('"password": "§", "user": "a"', 'two \\" words'),
        ("password: §", "swordfish"),
        ("run password=§ now", "swordfish"),
        ("SECRET_KEY=§", "django-insecure-a(b)c#d"),
        ("PASSWORD=§", "pa(ss)w0rd"),
        ("USER: ci\nPASS: §", "TestUser123"),
        ("--- PASS: §", WORD),
        ("DB_PASS=§", "test_refund_over100"),
        ("MAX_TOKEN=§", RANDOM[:24]),
        ("MAX_TOKEN=§", "8301749265018374"),
        ("ADMIN_TOKEN=§", "409612"),
        ("MAX_PASSWORD=§", "4096"),
        ("RUBY_PASS=§", WORD),
        ("amqp://app:§@broker", "p@ss:w#rd"),
        ("MAPS_KEY=§", RANDOM[:32]),
        ("AccountName=a;AccountKey=§;Suffix=b", RANDOM[:86] + "=="),
        ('{"auth": "§"}', RANDOM[:40]),
        ("Cookie: §", f"session={RANDOM[:20]}; theme=dark"),
        ("send bearer § along", RANDOM[:20]),
        ("https://hooks.slack.com/services/§", f"T0001/B0002/{RANDOM[:24]}"),
        ("https://a.example.com/f?sv=1&sig=§&sp=r", RANDOM[:40] + "%3D"),
        ("key:\n§\nnext", f"{BEGIN}\n{KEY_ROWS}\n{END}"),
        ("§\nThe key was cut short.", f"{BEGIN}\n{KEY_ROWS}"),
        ("Its end is:\n§ and that is all.", f"{KEY_ROWS}\n{END}"),
    ],
)
def test_awkward_values_go_whole(place, value):
    for text, frame in zip(escaped(place.replace("§", value)), escaped(place), strict=True):
        before, after = frame.split("§")
        scrubbed = scrub(text)
        assert scrubbed.startswith(f"{before}[REDACTED:")
        assert scrubbed[len(before) :].partition("]")[2] == after


@pytest.mark.parametrize("text", HARMLESS)
def test_code_and_prose_stay(text):
    assert [scrub(form) for form in escaped(text)] == escaped(text)


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("a <private>x\ny</private>b", "a b"),
        ("a <PRIVATE>x</Private>b<private>y</private>c", "a bc"),
        ("a <private>x<private>y</private>z</private>b", "a b"),
        ("a <private>x<private>y</private>z", "a "),
        ("a <private>never closed", "a "),
        ('a <private reason="hr">x</private >b', "a b"),
        ("a <pri<private>x</private>vate>y", "a "),
        ("a </private> b", "a </private> b"),
    ],
)
def test_private_spans_are_dropped(text, left):
    assert scrub(text) == left


PIECES = [*(token for token, _ in TOKENS), *(place.replace("§", WORD) for place in PLACES), *HARMLESS, BEGIN, END]
PIECES += ["<private>", "</private>", "password", "=", ": ", '"', "'", "\\", " ", "\n", "[REDACTED:secret]", "@", "://"]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=12).map("".join)


@settings(max_examples=300)
@given(texts)
def test_scrubbing_again_changes_nothing(text):
    assert scrub(scrub(text)) == scrub(text)


@given(texts, st.sampled_from(TOKENS), texts)
def test_no_surroundings_let_a_token_through(before, token, after):
    fresh = token[0].replace("q7Zk", "u5Yj").replace("Q7ZK", "U5YJ").replace("9f86", "1e27").replace("abcd", "dcba")
    assert fresh not in scrub(f"{before} {fresh} {after}")
