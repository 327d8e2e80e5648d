import json
from urllib.parse import quote

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from serving import ANGRY, CALM, SAD

from emoguard import InputError
from emoguard.adapters.flask import create_app

reusing_the_client = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def say(client, text, conversation="c", **fields):
    return client.post("/v1/messages", json={"text": text, "conversation": conversation, **fields}).json


def inbox(client, query=""):
    return [entry["conversation"] for entry in client.get(f"/v1/inbox{query}").json["conversations"]]


def test_scores_are_the_scorers(client, scorer):
    row = {"text": "I started crying", "context": [{"speaker": 1, "text": "I got the job"}, "Well done!"], "speaker": 1}
    assert client.post("/v1/score", json=row).json == scorer.score(**row).to_dict()
    batch = client.post("/v1/score", json={"texts": [ANGRY, row, SAD]}).json
    assert batch == {"readings": [reading.to_dict() for reading in scorer.score_many([ANGRY, row, SAD])]}
    assert client.post("/v1/score", json={"texts": []}).json == {"readings": []}


def test_a_check_warns_and_records_nothing(client, guard):
    verdict = client.post("/v1/check", json={"text": ANGRY, "conversation": "c"}).json
    assert (verdict["warn"], verdict["reading"]["label"], verdict["history_unavailable"]) == (True, "angry", False)
    assert verdict["message"] == guard.policy.warnings["heated"]
    assert not client.post("/v1/check", json={"text": CALM}).json["warn"]
    assert len(guard.store) == 0


def test_a_conversation_from_anger_to_resolution(client, guard):
    say(client, CALM, "calm")
    advices = [say(client, ANGRY, 42, speaker="ann", message_id=number) for number in (1, 1, 2, 3)]
    assert [advice["route"] for advice in advices] == ["deescalate"] * 3 + ["human"]
    assert advices[-1]["escalated"]
    assert advices[-1]["guidance"] == guard.policy.guidance["human"]
    assert advices[-1]["priority"] > advices[0]["priority"]
    assert inbox(client) == ["42", "calm"]
    assert inbox(client, "?limit=1") == inbox(client, "?escalated=true") == ["42"]
    say(client, "At nine", "calm", role="staff")
    assert client.post("/v1/conversations/42/resolve").status_code == 204
    assert inbox(client) == []
    assert say(client, CALM, 42, speaker="ann")["route"] == "default"


def test_moods_are_read_and_forgotten_by_speaker(client):
    say(client, ANGRY, speaker="ann")
    say(client, CALM, speaker="bob")
    assert client.get("/v1/conversations/c").json["mood"]["feeling"] == "angry"
    assert client.get("/v1/conversations/c?speaker=bob").json["mood"]["feeling"] == "calm"
    assert client.delete("/v1/conversations/c?speaker=ann").status_code == 204
    assert list(client.get("/v1/conversations/c").json["speakers"]) == ["bob"]
    assert client.delete("/v1/conversations/c").status_code == 204
    assert client.get("/v1/conversations/c").json["speakers"] == {}


@pytest.mark.parametrize(
    "mistake",
    [{"query_string": query} for query in ("speeker=ann", "speaker=", "speaker=a&speaker=b")]
    + [{"json": {"speaker": "ann"}}],
)
def test_a_mistaken_delete_forgets_nobody(client, guard, mistake):
    say(client, ANGRY, speaker="bob")
    assert client.delete("/v1/conversations/c", **mistake).status_code == 422
    assert list(guard.moods("c")) == ["bob"]


@reusing_the_client
@given(st.lists(st.sampled_from(["/", "resolve", "a", "é", "?", "%2F", " ", "\n"]), max_size=5).map("".join))
def test_whatever_is_stored_can_be_resolved_and_forgotten(client, guard, name):
    if "error" not in say(client, ANGRY, name):
        url = f"/v1/conversations/{quote(name, safe='')}"
        assert client.get(url).json["mood"]["streak"] == 1
        assert (client.post(f"{url}/resolve").status_code, inbox(client)) == (204, [])
        assert client.delete(url).status_code == 204
    assert len(guard.store) == 0


@pytest.mark.parametrize(
    ("path", "body", "field"),
    [
        ("check", {}, "text"),
        ("check", {"text": [ANGRY]}, "text"),
        ("check", {"text": ANGRY * 5000}, "text"),
        ("check", {"text": ANGRY + "\ud83d"}, "text"),
        ("check", {"txet": ANGRY}, "txet"),
        ("check", {"text": "", ANGRY: 1}, "?"),
        ("check", {"text": "", "role": ANGRY}, "role"),
        ("check", {"text": "", "speaker": True}, "speaker"),
        ("check", {"text": "", "conversation": ANGRY * 20}, "conversation"),
        ("check", {"text": "", "conversation": "idiot/resolve"}, "conversation"),
        ("check", {"text": "", "context": ANGRY}, "context"),
        ("check", {"text": "", "context": ["", {"said": ANGRY}]}, "context[1].said"),
        ("messages", {"text": ANGRY, "at": 1.7e12}, "at"),
        ("messages", {"text": ANGRY, "at": float("nan")}, "at"),
        ("messages", {"text": ANGRY, "at": 10**400}, "at"),
        ("score", {"texts": [ANGRY, {"text": 1}]}, "texts[1].text"),
        ("score", {"texts": ANGRY}, "texts"),
        ("score", [ANGRY], None),
    ],
)
def test_an_error_names_the_field_and_not_the_text(client, path, body, field):
    response = client.post(f"/v1/{path}", json=body)
    assert (response.status_code, response.json["error"]["field"]) == (422, field)
    assert response.json["error"]["message"].startswith(field or "the body")
    assert "idiot" not in response.text


@pytest.mark.parametrize(
    ("method", "path", "request_", "status"),
    [
        ("POST", "/v1/check", {"data": ANGRY}, 415),
        ("POST", "/v1/check", {"data": ANGRY, "content_type": "application/json"}, 400),
        ("POST", "/v1/check", {"data": b'{"text": "\xff idiot"}', "content_type": "application/json"}, 400),
        ("POST", "/v1/check", {"data": "9" * 5000, "content_type": "application/json"}, 400),
        ("POST", "/v1/check", {"data": "[" * 100_000, "content_type": "application/json"}, 413),
        ("GET", "/v1/check", {}, 405),
        ("GET", "/v1/conversations/c/resolve", {}, 405),
        ("POST", "/v1/conversations/c/resolve/", {}, 405),
        ("GET", "/idiot", {}, 404),
        ("GET", "/v1/inbox?limit=idiot", {}, 422),
        ("GET", "/v1/conversations/" + "idiot" * 60, {}, 422),
    ],
)
def test_every_error_has_one_shape(client, method, path, request_, status):
    response = client.open(path, method=method, **request_)
    assert response.status_code == status
    assert list(response.json["error"]) == ["code", "message", "field"]
    assert "idiot" not in response.text


texts = st.text(st.characters(), max_size=5)
keys = st.sampled_from(["text", "texts", "context", "speaker", "conversation", "role", "at", "mood"]) | texts
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=5,
)


@reusing_the_client
@given(st.sampled_from(["score", "check", "messages", "public/check"]), st.dictionaries(keys, values, max_size=2))
def test_no_body_causes_a_fault(client, path, body):
    assert client.post(f"/v1/{path}", json={"text": "hi", **body}).status_code in (200, 422)


def test_a_fault_is_logged_without_the_text(client, guard, monkeypatch, caplog):
    monkeypatch.setattr(guard.scorer, "read", lambda message: {}[message.text])
    response = client.post("/v1/check", json={"text": ANGRY})
    assert (response.status_code, response.json["error"]["code"]) == (500, "fault")
    assert "KeyError" in caplog.text
    assert "idiot" not in caplog.text + response.text
    assert 'emoguard_faults_total{where="flask.api"}' in client.get("/metrics").text


@pytest.mark.parametrize(
    ("setting", "at_the_limit", "past_it"),
    [
        ({"max_body_bytes": "15"}, {"text": "abc"}, {"text": "abcd"}),
        ({"max_batch": "2"}, {"texts": ["a"] * 2}, {"texts": ["a"] * 3}),
        ({"max_depth": "3"}, {"texts": [{"text": "[[[["}]}, {"texts": [{"text": "a", "context": []}]}),
    ],
)
def test_limits_are_exact_and_configurable(make_client, setting, at_the_limit, past_it):
    client = make_client(**setting)
    allowed, refused = (
        client.post("/v1/score", data=json.dumps(body), content_type="application/json")
        for body in (at_the_limit, past_it)
    )
    assert (allowed.status_code, refused.status_code) == (200, 413)
    assert next(iter(setting.values())) in refused.json["error"]["message"]


@pytest.mark.parametrize("setting", [{"max_batch": "many"}, {"public_origins": "example.com"}, {"api_key": "clé"}])
def test_a_bad_setting_is_named(make_client, setting):
    with pytest.raises(InputError, match=f"EMOGUARD_{next(iter(setting)).upper()}"):
        make_client(**setting)


def test_several_workers_without_redis_admit_that_they_have_no_history():
    client, several = create_app().test_client(), {"environ_overrides": {"wsgi.multiprocess": True}}
    assert not say(client, ANGRY)["history_unavailable"]
    assert client.post("/v1/messages", json={"text": ANGRY, "conversation": "c"}, **several).json["history_unavailable"]
    for refusal in (client.delete("/v1/conversations/c", **several), client.get("/v1/inbox", **several)):
        assert (refusal.status_code, "EMOGUARD_REDIS_URL" in refusal.text) == (503, True)


def test_metrics_count_answers_and_hold_no_ids_or_text(client):
    client.post("/v1/check", json={"text": ANGRY})
    for _ in range(3):
        say(client, ANGRY, "idiot")
    client.get("/v1/conversations/idiot")
    client.get("/idiot")
    metrics = client.get("/metrics").text
    assert {
        'emoguard_requests_total{operation="observe",status="200"} 3.0',
        'emoguard_request_seconds_count{operation="check"} 1.0',
        'emoguard_messages_total{route="deescalate"} 2.0',
        "emoguard_warnings_total 1.0",
        "emoguard_escalations_total 1.0",
    } <= set(metrics.splitlines())
    assert "idiot" not in metrics


def test_a_check_names_the_words_only_when_asked(client):
    text = "😡 you idiot"
    assert client.post("/v1/check", json={"text": text}).json["words"] == []
    words = client.post("/v1/check", json={"text": text, "explain": True}).json["words"]
    assert {"text": "idiot", "start": 6, "end": 11} in words
    assert client.post("/v1/messages", json={"text": text, "explain": True}).status_code == 422
