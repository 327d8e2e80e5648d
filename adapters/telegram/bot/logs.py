"""Keeps the token and message text out of the logs of the libraries under the bot, at any log level."""

import logging
import re

_TOKEN_IN_URL = re.compile(r"/bot\d+(:|%3A)", re.IGNORECASE)


def protect_logs() -> None:
    """A logger's filters do not apply to its children, so each of the library's loggers gets its own."""
    for name in list(logging.root.manager.loggerDict):
        if name.partition(".")[0] == "telegram":
            logging.getLogger(name).addFilter(_strip_values)
    logging.getLogger("httpx").addFilter(_has_no_token)  # it logs every URL; the host's own requests are left alone


def _strip_values(record: logging.LogRecord) -> bool:
    """Leave a record its wording and the type of its exception, but none of the values in either."""
    error = record.exc_info[1] if record.exc_info else None
    record.msg = re.sub(r"%[a-z]", "_", str(record.msg)) + (f" ({type(error).__name__})" if error else "")
    record.args, record.exc_info = (), None
    return True


def _has_no_token(record: logging.LogRecord) -> bool:
    return _TOKEN_IN_URL.search(record.getMessage()) is None
