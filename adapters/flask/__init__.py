"""emoguard for Flask: an extension and a blueprint for your own app, and a whole service."""

from emoguard.models.errors import needs_extra

with needs_extra("server"):
    from emoguard.adapters.flask.blueprint import create_blueprint
    from emoguard.adapters.flask.decorator import with_advice
    from emoguard.adapters.flask.extension import EmoGuard, current_guard
    from emoguard.adapters.flask.server import serve
    from emoguard.adapters.flask.service import create_app

__all__ = ["EmoGuard", "create_app", "create_blueprint", "current_guard", "serve", "with_advice"]
