"""Aspect-based sentiment for customer reviews."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from aspectlite.aspects import Aspect
from aspectlite.errors import AspectliteError, InputError, ModelError
from aspectlite.results import Mention, Notice, Result, Span, Verdict

if TYPE_CHECKING:
    from aspectlite.analyzer import Analyzer
    from aspectlite.client import Client
    from aspectlite.engines.frame_reports import report_frame
    from aspectlite.engines.frames import score_frame
    from aspectlite.engines.sql import register_duckdb
    from aspectlite.report.report import Report

__all__ = [
    "Analyzer",
    "Aspect",
    "AspectliteError",
    "Client",
    "InputError",
    "Mention",
    "ModelError",
    "Notice",
    "Report",
    "Result",
    "Span",
    "Verdict",
    "register_duckdb",
    "report_frame",
    "score_frame",
]

# onnxruntime reads this when it is imported; its API switch comes too late.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# Imported on first use, so that the tokenizer and a model's download need not wait for onnxruntime.
_LAZY = {
    "Analyzer": "aspectlite.analyzer",
    "Client": "aspectlite.client",
    "register_duckdb": "aspectlite.engines.sql",
    "Report": "aspectlite.report.report",
    "report_frame": "aspectlite.engines.frame_reports",
    "score_frame": "aspectlite.engines.frames",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'aspectlite' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
