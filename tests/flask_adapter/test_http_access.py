import pytest
from serving import ANGRY, AUTHORIZED, KEY

from emoguard.adapters.flask.rates import RateLimit

PRIVATE = [
    ("POST", "/v1/score"),
    ("POST", "/v1/check"),
    ("POST", "/v1/messages"),
    ("GET", "/v1/conversations/c"),
    ("DELETE", "/v1/conversations/c"),
    ("POST", "/v1/conversations/c/resolve"),
    ("GET", "/v1/inbox"),
    ("GET", "/metrics"),
]
DRAFT = {"text": ANGRY}
SHOP, OTHER = "https://shop.example", "https://other.example"


def statuses(client, **options):
    return {
        client.open(path, method=method, json=DRAFT if method == "POST" else None, **options).status_code
        for method, path in PRIVATE
    }


@pytest.mark.parametrize("sent", ["", "Bearer", "Bearer wrong", f"Bearer {KEY}x", f"Basic {KEY}", KEY, "Bearer é"])
def test_with_a_key_nothing_else_gets_in(make_client, sent):
    assert statuses(make_client(api_key=KEY), headers={"Authorization": sent}) == {401}


def test_the_key_gets_in_from_anywhere_and_is_never_shown(make_client):
    client = make_client(api_key=KEY)
    assert statuses(client, headers=AUTHORIZED, environ_base={"REMOTE_ADDR": "192.0.2.1"}) == {200, 204}
    for path in ("/", "/page.js", "/emoguard.js", "/openapi.json", "/healthz", "/readyz"):
        with client.get(path) as response:
            assert (response.status_code, KEY in response.text) == (200, False)
    assert KEY not in repr(client.application.extensions)


@pytest.mark.parametrize("host", ["localhost:8000", "127.0.0.1", "[::1]:8000", "[::1]"])
def test_with_no_key_local_programs_get_in(client, host):
    assert statuses(client, headers={"Host": host}) == {200, 204}


@pytest.mark.parametrize(
    "options",
    [
        {"headers": {"Origin": OTHER}},
        {"headers": {"Origin": "null"}},
        {"headers": {"Origin": "http://localhost"}},
        {"headers": {"Sec-Fetch-Site": "cross-site"}},
        {"headers": {"Sec-Fetch-Site": "same-origin"}},
        {"headers": {"Host": "localhost.other.example:8000"}},
        {"headers": {"X-Forwarded-For": "127.0.0.1"}},
        {"environ_base": {"REMOTE_ADDR": "192.0.2.1"}},
    ],
)
def test_with_no_key_pages_and_other_machines_do_not(make_client, options):
    assert statuses(make_client(public_origins="*"), **options) == {403}


def test_the_public_endpoint_is_off_but_for_a_local_page_with_no_key(make_client):
    def status(client, **headers):
        return client.post("/v1/public/check", json=DRAFT, headers=headers).status_code

    assert status(make_client(), Origin="http://localhost") == 200
    assert status(make_client(), Origin=OTHER) == 403
    assert status(make_client(), Host="other.example") == 403
    assert status(make_client(api_key=KEY)) == 403
    assert status(make_client(api_key=KEY, public_origins="self"), Origin="http://localhost") == 200
    assert status(make_client(api_key=KEY, public_origins="self"), Origin=OTHER) == 403


def test_only_the_public_endpoint_answers_a_listed_origin(make_client):
    client = make_client(api_key=KEY, public_origins=f"{SHOP}/, https://blog.example")

    def allowed(path, origin):
        return client.options(path, headers={"Origin": origin}).headers.get("Access-Control-Allow-Origin")

    assert allowed("/v1/public/check", SHOP) == SHOP
    assert allowed("/v1/public/check", OTHER) is allowed("/v1/messages", SHOP) is None


def test_the_public_endpoint_reaches_no_stored_conversation(client, guard):
    guard.store = None
    assert client.post("/v1/public/check", json={**DRAFT, "conversation": "c"}).json["error"]["field"] == "conversation"
    answer = {"mood": None}
    for _ in range(3):
        answer = client.post("/v1/public/check", json={**DRAFT, "mood": answer["mood"]}).json
    assert (answer["warn"], answer["mood"]["streak"], answer["route"]) == (True, 3, "human")
    assert client.post("/v1/public/check", json={"text": "a" * 32_000}).status_code == 413


def test_rates_are_limited_apart_and_strangers_spend_none_of_the_keys(make_client):
    client = make_client(api_key=KEY, public_origins="*", rate_limit=2, public_rate_limit=1)
    assert [client.post("/v1/public/check", json=DRAFT).status_code for _ in range(2)] == [200, 429]
    assert statuses(client) == {401}
    answers = [client.post("/v1/check", json=DRAFT, headers=AUTHORIZED) for _ in range(3)]
    assert [answer.status_code for answer in answers] == [200, 200, 429]
    assert int(answers[-1].headers["Retry-After"]) > 0


@pytest.mark.parametrize(("proxies", "second"), [(0, 429), (1, 200)])
def test_a_forwarded_address_counts_only_behind_a_trusted_proxy(make_client, proxies, second):
    client = make_client(api_key=KEY, public_origins="*", public_rate_limit=1, trusted_proxies=proxies)
    answers = [client.post("/v1/public/check", json=DRAFT, headers={"X-Forwarded-For": f"192.0.2.{n}"}) for n in (1, 2)]
    assert [answer.status_code for answer in answers] == [200, second]


def test_an_allowance_refills_and_is_shared_by_one_ipv6_network():
    now = [0.0]
    limit = RateLimit(2, lambda: now[0])
    assert [limit.delay(f"2001:db8::{host}") for host in (1, 2, 3)] == [0, 0, 30]
    assert limit.delay("2001:db8:1::1") == 0
    now[0] = 30
    assert [limit.delay("2001:db8::1") for _ in range(2)] == [0, 30]
