"""What is written to standard error, and who may read the metrics."""

import os

from textocr.errors import InputError


def _choice(variable: str, default: str, *others: str) -> str:
    if (given := os.environ.get(variable, "").lower() or default) not in (default, *others):
        raise InputError(f"{variable}: choose from {', '.join(sorted({default, *others}))}.")
    return given


_format = _choice("TEXTOCR_LOG_FORMAT", "text", "json")
_usual = "info" if _format == "json" else "warning"
_level = _choice("TEXTOCR_LOG_LEVEL", _usual, "info", "warning", "error").upper()
_FORMATTERS = {
    "text": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"},
    "json": {
        "()": "pythonjsonlogger.orjson.OrjsonFormatter",
        "format": "%(levelname)s %(name)s %(message)s",
        "rename_fields": {"levelname": "level", "name": "logger", "exc_info": "exception"},
        "timestamp": "time",
    },
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"chosen": _FORMATTERS[_format]},
    "filters": {"prepare": {"()": "workbench.operations.logs.Preparer"}},
    "handlers": {
        "stderr": {"class": "logging.StreamHandler", "formatter": "chosen", "filters": ["prepare"]}
    },
    # Libraries are never let below a warning: there they quote addresses, with what those hold.
    "root": {"handlers": ["stderr"], "level": "ERROR" if _level == "ERROR" else "WARNING"},
    "loggers": {
        "workbench": {"level": _level},
        "django": {"level": "WARNING"},
        "django.request": {"level": "ERROR"},
        "gunicorn.error": {"propagate": True},
        "pgmq": {"level": "WARNING"},
    },
}

METRICS_TOKEN = os.environ.get("TEXTOCR_METRICS_TOKEN", "")
