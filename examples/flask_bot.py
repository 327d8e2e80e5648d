"""A chat endpoint that answers by how the customer feels, and a staff inbox.

flask --app examples/flask_bot.py run
curl localhost:5000/chats/42 --json '{"text": "you are a useless idiot"}'

With EMOGUARD_API_KEY set, the whole API is under /emoguard:

curl localhost:5000/emoguard/v1/inbox --header "Authorization: Bearer $EMOGUARD_API_KEY"
"""

from flask import Flask

from emoguard import Advice
from emoguard.adapters.flask import EmoGuard, create_blueprint, with_advice

REPLIES = {
    "deescalate": "That should not have happened. Let me look into it.",
    "comfort": "I am sorry to hear that.",
    "human": "Let me bring in a person.",
}

app = Flask(__name__)
EmoGuard(app)
app.register_blueprint(create_blueprint(), url_prefix="/emoguard")


@app.post("/chats/<chat>")
@with_advice(conversation="chat")
def reply(chat: str, advice: Advice) -> dict[str, str]:
    return {"chat": chat, "reply": REPLIES.get(advice.route, "How can I help?")}
