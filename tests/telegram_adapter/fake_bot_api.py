"""A Bot API server on loopback that refuses what the real one refuses, and builders for the updates that it sends.

with FakeBotApi() as api:        # point the bot at api.url, with TOKEN
    update = api.update(message=api.message("hello"))
    api.push(update)             # for getUpdates; or post it to a webhook
    api.wait_for("sendMessage")  # the parameters of each call that succeeded
"""

import itertools
import json
import re
import threading
import time
from collections import defaultdict, deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl
from xml.etree import ElementTree

TOKEN = "4242:FAKE-key_for-tests"
BOT = {"id": 4242, "is_bot": True, "first_name": "Guard", "username": "guard_bot"}
ANN, BOB, EVE = ({"id": n, "is_bot": False, "first_name": name} for n, name in ((11, "Ann"), (12, "Bob"), (13, "Eve")))
ANONYMOUS = {"id": 1087968824, "is_bot": True, "first_name": "Group"}
STAFF, GROUP = -1001, -1002
PHOTO = [{"file_id": "p", "file_unique_id": "p", "width": 1, "height": 1}]

_PLAIN = {"text", "caption", "url", "secret_token", "parse_mode", "photo", "business_connection_id"}
_PLAIN |= {"callback_query_id", "inline_query_id"}
_TAGS = {"b", "strong", "i", "em", "u", "ins", "s", "strike", "del", "a", "code", "pre", "blockquote", "tg-spoiler"}
_RIGHTS = (
    "can_be_edited can_manage_chat can_delete_messages can_manage_video_chats can_restrict_members can_promote_members "
    "can_change_info can_invite_users can_post_stories can_edit_stories can_delete_stories"
)


class RefusedError(Exception):
    def __init__(self, description, code=400, **parameters):
        self.answer = {"ok": False, "error_code": code, "description": description}
        if parameters:
            self.answer["parameters"] = parameters


def require(condition, description):
    if not condition:
        raise RefusedError(f"Bad Request: {description}")


def units(text):
    return len(text.encode("utf-16-le")) // 2


def chat_of(number):
    if number > 0:
        return {"id": number, "type": "private"}
    return {"id": number, "type": "supergroup", "title": "Group"}


def _parsed(text, mode):
    if mode == "HTML":
        try:
            root = ElementTree.fromstring(f"<b>{text}</b>")
        except ElementTree.ParseError:
            require(False, "can't parse entities")
        require(all(node.tag in _TAGS for node in root.iter()), "can't parse entities: unsupported start tag")
        return "".join(root.itertext())
    if mode == "MarkdownV2":
        bare = re.sub(r"\\.", "", text)
        require(not re.search(r"[.!#+=(){}-]", bare), "can't parse entities: a reserved character must be escaped")
        require(all(bare.count(mark) % 2 == 0 for mark in "*_~`"), "can't parse entities: can't find end of entity")
        return re.sub(r"\\(.)|[*_~`]", r"\1", text)
    require(mode is None, "unsupported parse_mode")
    return text


def _words(parameters, field):
    """The checked text or caption of a request, as the fields of a message."""
    text = _parsed(parameters.get(field, ""), parameters.get("parse_mode"))
    require(field == "caption" or text.strip(), "message text is empty")
    require(units(text) <= (4096 if field == "text" else 1024), f"message {field} is too long")
    name = "entities" if field == "text" else "caption_entities"
    for entity in parameters.get(name, []):
        require(0 <= entity["offset"] <= units(text) - entity["length"], "entity is out of bounds")
    return {key: value for key, value in ((field, text), (name, parameters.get(name))) if value}


def _keyboard(parameters):
    markup = parameters.get("reply_markup")
    for button in itertools.chain(*(markup or {}).get("inline_keyboard", [])):
        require(len(button) > 1, "text buttons are unallowed in the inline keyboard")
        require(1 <= len(button.get("callback_data", "x").encode()) <= 64, "BUTTON_DATA_INVALID")
        require(1 <= units(button.get("copy_text", {"text": "x"})["text"]) <= 256, "BUTTON_COPY_TEXT_INVALID")
    return {"reply_markup": markup} if markup else {}


class FakeBotApi:
    def __init__(self, *, ephemeral=True):
        self.ephemeral = ephemeral  # False: an older server, which ignores the parameters and posts in public
        self.calls = []  # (method, parameters) of each call that succeeded
        self.refused = []  # (method, description) of each that did not
        self.sent = []  # the bot's messages, as they now stand
        self.admins = {}  # user id: whether anonymous
        self.blocked = set()  # chats that the bot may not write to
        self.migrated = {}  # old chat id: new one
        self._messages, self._updates, self._failures = {}, [], defaultdict(deque)
        self._numbers = itertools.count(1)
        self._changed = threading.Condition()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.api = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    # What people do.

    def message(self, text=None, user=ANN, chat=None, **fields):
        """A person's message, by default in their private chat."""
        message = {"message_id": next(self._numbers), "date": int(time.time()), "chat": chat_of(chat or user["id"])}
        message |= {"from": user, "text": text, **fields}
        if command := re.match(r"/[\w@]+", text or ""):
            marked = {"type": "bot_command", "offset": 0, "length": command.end()}
            message["entities"] = [marked, *fields.get("entities", [])]
        return self._keep({key: value for key, value in message.items() if value is not None})

    def edited(self, message, text):
        return self._keep({**message, "text": text, "edit_date": int(time.time())})

    def update(self, **content):
        return {"update_id": next(self._numbers), **content}

    def press(self, message, label, user):
        """The update for pressing a button of one of the bot's messages."""
        (data,) = [b["callback_data"] for b in message["reply_markup"]["inline_keyboard"][0] if b["text"] == label]
        query = {"id": str(next(self._numbers)), "from": user, "chat_instance": "1", "message": message, "data": data}
        return self.update(callback_query=query)

    def inline(self, text, user=ANN):
        return self.update(inline_query={"id": str(next(self._numbers)), "from": user, "query": text, "offset": ""})

    def push(self, update):
        with self._changed:
            self._updates.append(update)
            self._changed.notify_all()

    # What a test arranges and asks.

    def fail(self, method, code=500, description="Internal Server Error", **parameters):
        """Refuse the next call of `method`. For a flood: `fail(method, 429, "Too Many Requests", retry_after=1)`."""
        self._failures[method].append(RefusedError(description, code, **parameters))

    def called(self, method):
        return [parameters for name, parameters in self.calls if name == method]

    def wait_for(self, method, count=1, timeout=60):
        with self._changed:
            arrived = self._changed.wait_for(lambda: len(self.called(method)) >= count, timeout)
        assert arrived, f"no {method}; refused: {self.refused}"
        return self.called(method)

    def sent_to(self, chat):
        return [message for message in self.sent if message["chat"]["id"] == chat]

    def texts(self, chat):
        return [message.get("text") or message.get("caption") for message in self.sent_to(chat)]

    # The Bot API.

    def answer(self, token, method, parameters):
        with self._changed:
            try:
                if token != TOKEN:
                    raise RefusedError("Unauthorized", 401)
                if self._failures[method]:
                    raise self._failures[method].popleft()
                if not hasattr(self, f"_api_{method}"):
                    raise RefusedError("Not Found", 404)
                result = getattr(self, f"_api_{method}")(parameters)
            except RefusedError as refusal:
                self.refused.append((method, refusal.answer["description"]))
                return refusal.answer
            self.calls.append((method, parameters))
            self._changed.notify_all()
            return {"ok": True, "result": result}

    def _keep(self, message):
        self._messages[message["chat"]["id"], message["message_id"]] = message
        return message

    def _reach(self, chat):
        if chat in self.blocked:
            raise RefusedError("Forbidden: bot was blocked by the user", 403)
        if chat in self.migrated:
            raise RefusedError("Bad Request: group chat was upgraded", migrate_to_chat_id=self.migrated[chat])

    def _send(self, parameters, content):
        chat, reply = parameters["chat_id"], parameters.get("reply_parameters", {})
        self._reach(chat)
        message = {"message_id": next(self._numbers), "date": int(time.time()), "chat": chat_of(chat), "from": BOT}
        message |= content | _keyboard(parameters)
        if "message_id" in reply and not reply.get("allow_sending_without_reply"):
            require((chat, reply["message_id"]) in self._messages, "message to be replied not found")
        if parent := self._messages.get((chat, reply.get("message_id"))):
            message["reply_to_message"] = {key: value for key, value in parent.items() if key != "reply_to_message"}
        if "message_thread_id" in parameters:
            message |= {"message_thread_id": parameters["message_thread_id"], "is_topic_message": True}
        if "business_connection_id" in parameters:
            message |= {"business_connection_id": parameters["business_connection_id"], "sender_business_bot": BOT}
        if self.ephemeral and (private := parameters.get("ephemeral_message_parameters")):
            require(chat < 0, "ephemeral messages are for groups")
            receiver = {"id": private["receiver_user_id"], "is_bot": False, "first_name": "Receiver"}
            message |= {"message_id": 0, "ephemeral_message_id": message["message_id"], "receiver_user": receiver}
        self.sent.append(self._keep(message))
        return message

    def _rewrite(self, message, parameters):
        require(message in self.sent, "message to edit not found")
        kept = {key: value for key, value in message.items() if key not in ("text", "entities", "reply_markup")}
        changed = kept | _words(parameters, "text") | _keyboard(parameters)
        require(changed != message, "message is not modified")
        self.sent[self.sent.index(message)] = self._keep(changed)
        return changed

    def _api_getMe(self, _):
        return BOT

    def _api_getUpdates(self, parameters):
        self._updates = [update for update in self._updates if update["update_id"] >= parameters.get("offset", 0)]
        self._changed.wait_for(lambda: self._updates, parameters.get("timeout", 0))
        return self._updates[:100]

    def _api_deleteWebhook(self, _):
        return True

    def _api_setWebhook(self, parameters):
        require(parameters["url"].startswith("https://"), "bad webhook: an HTTPS URL must be provided for webhook")
        require(re.fullmatch(r"[\w-]{1,256}", parameters.get("secret_token", "x")), "secret token is not allowed")
        return True

    def _api_setMyCommands(self, parameters):
        self._reach(parameters.get("scope", {}).get("chat_id"))
        for command in parameters["commands"]:
            require(re.fullmatch(r"[a-z0-9_]{1,32}", command["command"]), "BOT_COMMAND_INVALID")
            require(1 <= len(command["description"]) <= 256, "command description is invalid")
        return True

    def _api_getChatMember(self, parameters):
        user = {"id": parameters["user_id"], "is_bot": False, "first_name": "Member"}
        if user["id"] not in self.admins:
            return {"status": "member", "user": user}
        rights = dict.fromkeys(_RIGHTS.split(), True)
        return {"status": "administrator", "user": user, "is_anonymous": self.admins[user["id"]], **rights}

    def _api_sendMessage(self, parameters):
        return self._send(parameters, _words(parameters, "text"))

    def _api_sendPhoto(self, parameters):
        return self._send(parameters, {"photo": PHOTO, **_words(parameters, "caption")})

    def _api_sendMediaGroup(self, parameters):
        require(2 <= len(parameters["media"]) <= 10, "wrong number of media")
        return [self._send(parameters, {"photo": PHOTO, **_words(item, "caption")}) for item in parameters["media"]]

    def _api_copyMessage(self, parameters):
        source = self._messages.get((parameters["from_chat_id"], parameters["message_id"]))
        require(source, "message to copy not found")
        content = {key: source[key] for key in ("text", "caption", "photo", "location") if key in source}
        require(content, "the message can't be copied")
        return {"message_id": self._send(parameters, content | _words(parameters, "caption"))["message_id"]}

    def _api_editMessageText(self, parameters):
        self._reach(parameters["chat_id"])
        require(parameters["message_id"], "message to edit not found")
        return self._rewrite(self._messages.get((parameters["chat_id"], parameters["message_id"])), parameters)

    def _api_editEphemeralMessageText(self, parameters):
        address = (parameters["ephemeral_message_id"], parameters["receiver_user_id"])
        messages = [m for m in self.sent_to(parameters["chat_id"]) if "receiver_user" in m]
        found = next((m for m in messages if (m["ephemeral_message_id"], m["receiver_user"]["id"]) == address), None)
        return bool(self._rewrite(found, parameters))

    def _api_deleteMessage(self, parameters):
        message = self._messages.pop((parameters["chat_id"], parameters["message_id"]), None)
        require(message and message["message_id"], "message to delete not found")
        self.sent = [other for other in self.sent if other != message]
        return True

    def _api_answerCallbackQuery(self, parameters):
        require(len(parameters.get("text", "")) <= 200, "MESSAGE_TOO_LONG")
        return True

    def _api_answerInlineQuery(self, parameters):
        require(len(parameters["results"]) <= 50, "RESULTS_TOO_MUCH")
        for result in parameters["results"]:
            require(1 <= len(result["id"].encode()) <= 64, "RESULT_ID_INVALID")
            require(result["title"], "ARTICLE_TITLE_EMPTY")
            content = result["input_message_content"]
            _words({**content, "text": content["message_text"]}, "text")
        return True


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        token, _, method = self.path.removeprefix("/bot").partition("/")
        form = parse_qsl(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode())
        parameters = {key: value if key in _PLAIN else json.loads(value) for key, value in form}
        answer = self.server.api.answer(token, method, parameters)
        body = json.dumps(answer).encode()
        try:
            self.send_response(answer.get("error_code", 200))
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)
        except ConnectionError:  # a bot that stops gives up its long poll
            pass

    def log_message(self, *_):
        pass
