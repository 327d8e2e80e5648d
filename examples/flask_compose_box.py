"""An ordinary comment form that warns as you type. Open http://localhost:5000 after:

flask --app examples/flask_compose_box.py run
"""

from flask import Flask, render_template_string, request

from emoguard.adapters.flask import EmoGuard, create_blueprint

PAGE = """<!doctype html>
<title>Comments</title>
{% if comment %}<p id="posted">{{ comment }}</p>{% endif %}
<form method="post" data-emoguard>
  <textarea name="comment" aria-label="Comment"></textarea>
  <button>Post</button>
</form>
<script src="{{ url_for('emoguard.script') }}"></script>
"""

app = Flask(__name__)
app.config["EMOGUARD_PUBLIC_ORIGINS"] = "self"
EmoGuard(app)
app.register_blueprint(create_blueprint(), url_prefix="/emoguard")


@app.route("/", methods=["GET", "POST"])
def comments() -> str:
    return render_template_string(PAGE, comment=request.form.get("comment"))
