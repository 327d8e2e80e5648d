import copy
import runpy
import subprocess
import sys
import uuid
from pathlib import Path

import pytest
from flask import Flask, abort, request
from serving import ANGRY, AUTHORIZED, KEY

from emoguard import EmoguardError, RedisStore, fault_counts
from emoguard.adapters.flask import EmoGuard, create_blueprint, current_guard, with_advice

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def app(guard):
    app = Flask(__name__)
    EmoGuard(app, guard=guard)
    return app


def chat(app, rule="/", **sources):
    @app.route(rule, methods=["GET", "POST"])
    @with_advice(**sources)
    def view(advice, **_):
        return {"route": advice.route, "readable": advice.reading.readable, "raw": request.get_data(as_text=True)}

    return app.test_client()


def test_the_extension_changes_nothing_else(guard):
    app = Flask(__name__)

    def parts():
        tables = {name: copy.copy(value) for name, value in vars(app).items() if isinstance(value, dict | list)}
        return tables | {"extensions": None, "rules": str(app.url_map), "wsgi": app.wsgi_app}

    before = parts()
    EmoGuard(guard=guard).init_app(app)
    assert parts() == before
    assert list(app.extensions) == ["emoguard"]


def test_each_app_is_set_up_from_its_config_and_then_the_environment(monkeypatch, tmp_path, redis_server):
    (policy := tmp_path / "policy.toml").write_text("angry_turns = 1")
    monkeypatch.setenv("EMOGUARD_REDIS_URL", redis_server.url)
    extension, shared, alone = EmoGuard(), Flask("shared"), Flask("alone")
    alone.config.update(EMOGUARD_POLICY=policy, EMOGUARD_REDIS_URL=None)
    found = []
    for app in (shared, alone):
        extension.init_app(app)
        with app.app_context():
            found.append((isinstance(current_guard().store, RedisStore), current_guard().policy.angry_turns))
    assert found == [(True, 3), (False, 1)]


def test_a_missing_extension_is_named():
    with Flask(__name__).app_context(), pytest.raises(EmoguardError, match="init_app"):
        current_guard()


def test_the_decorator_reads_urls_json_forms_and_functions(app, guard):
    room = uuid.uuid4()
    client = chat(app, "/<uuid:room>", conversation="room", text="Body", message_id="id", speaker=lambda: "ann")
    assert client.post(f"/{room}", json={"Body": ANGRY, "id": 1}).json["route"] == "deescalate"
    answer = client.post(f"/{room}", data={"Body": ANGRY, "id": "1"}).json
    assert answer["raw"].startswith("Body=you")
    assert guard.mood(str(room), "ann").streak == 1


def test_a_request_cannot_choose_a_conversation_unless_the_view_says_so(app, guard):
    client = chat(app, conversation=None)
    assert client.post("/", json={"text": ANGRY, "conversation": "c"}).json["route"] == "deescalate"
    assert len(guard.store) == 0


@pytest.mark.parametrize(
    "body", ["", "{", "[]", "[" * 100_000, '{"text": 5}', '{"text": "%s"}' % ("a" * 100_001)], ids=len
)
def test_the_view_runs_whatever_the_body(app, guard, body):
    answer = chat(app, conversation=lambda: "c").post("/", data=body, content_type="application/json").json
    assert answer == {"route": "default", "readable": False, "raw": body}
    assert len(guard.store) == 0


def test_a_fault_is_counted_and_the_view_still_runs(app, guard, monkeypatch, caplog):
    monkeypatch.setattr(guard.scorer, "read", lambda message: {}[message.text])
    before = fault_counts().get("flask.decorator", 0)
    assert chat(app, conversation=None).post("/", json={"text": ANGRY}).json["route"] == "default"
    assert fault_counts()["flask.decorator"] == before + 1
    assert "idiot" not in caplog.text


def test_a_missing_conversation_is_logged_and_the_message_stands_alone(app, caplog):
    assert chat(app, conversation="room").post("/", json={"text": ANGRY}).json["route"] == "deescalate"
    assert "named no conversation" in caplog.text


def test_the_hosts_own_refusals_pass(app):
    assert chat(app, conversation=lambda: abort(401)).post("/", json={"text": ANGRY}).status_code == 401


def test_a_mounted_blueprint_is_closed_by_default_and_leaves_the_hosts_errors_alone(app):
    app.register_blueprint(create_blueprint(), url_prefix="/e")
    client = app.test_client()
    assert "EMOGUARD_API_KEY" in client.get("/e/v1/inbox").json["error"]["message"]
    assert client.post("/e/v1/public/check", json={"text": ANGRY}).status_code == 403
    assert client.get("/elsewhere").mimetype == "text/html"


def test_the_host_can_use_its_own_login_but_other_sites_cannot_ride_on_it(app):
    app.register_blueprint(create_blueprint(lambda: "staff" in request.cookies))
    client = app.test_client()
    assert client.post("/v1/conversations/c/resolve").status_code == 403
    client.set_cookie("staff", "1")
    assert client.post("/v1/conversations/c/resolve", headers={"Origin": "http://localhost"}).status_code == 204
    assert client.post("/v1/conversations/c/resolve", headers={"Origin": "https://other.example"}).status_code == 403


def test_the_bot_example(monkeypatch):
    monkeypatch.setenv("EMOGUARD_API_KEY", KEY)
    client = runpy.run_path(str(EXAMPLES / "flask_bot.py"))["app"].test_client()
    replies = [client.post("/chats/42", json={"text": ANGRY}).json["reply"] for _ in range(3)]
    assert replies[-1] == "Let me bring in a person." != replies[0]
    assert client.get("/emoguard/v1/inbox", headers=AUTHORIZED).json["conversations"][0]["conversation"] == "42"


def test_a_missing_extra_is_named():
    program = "import sys; sys.modules['flask'] = None; from emoguard.cli import main; sys.exit(main(['serve']))"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, 'pip install ".[server]"' in done.stderr) == (2, True)
