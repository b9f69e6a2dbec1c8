"""Compile daily logs into a cited Markdown wiki.

The names in `__all__` are the public API. Each is imported when it is first used.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from daywiki.capture.chunks import chunk_transcript as chunk_transcript
    from daywiki.capture.compress import CompressOptions as CompressOptions
    from daywiki.capture.compress import compress_transcript as compress_transcript
    from daywiki.capture.estimate import estimate_capture as estimate_capture
    from daywiki.capture.options import CaptureOptions as CaptureOptions
    from daywiki.capture.report import StageError as StageError
    from daywiki.capture.run import capture_conversations as capture_conversations
    from daywiki.compile.estimate import estimate_compile as estimate_compile
    from daywiki.compile.run import compile_wiki as compile_wiki
    from daywiki.compile.status import wiki_status as wiki_status
    from daywiki.compile.work import CompileOptions as CompileOptions
    from daywiki.errors import DaywikiError as DaywikiError
    from daywiki.graph.links import LinkGraph as LinkGraph
    from daywiki.sessions.distill import distill_session as distill_session
    from daywiki.transcripts.reader import Transcript as Transcript
    from daywiki.wiki.setup import init_wiki as init_wiki
    from daywiki.wiki.wiki import Wiki as Wiki

_MODULES = {
    "CaptureOptions": "capture.options",
    "CompileOptions": "compile.work",
    "CompressOptions": "capture.compress",
    "DaywikiError": "errors",
    "LinkGraph": "graph.links",
    "StageError": "capture.report",
    "Transcript": "transcripts.reader",
    "Wiki": "wiki.wiki",
    "capture_conversations": "capture.run",
    "chunk_transcript": "capture.chunks",
    "compile_wiki": "compile.run",
    "compress_transcript": "capture.compress",
    "distill_session": "sessions.distill",
    "estimate_capture": "capture.estimate",
    "estimate_compile": "compile.estimate",
    "init_wiki": "wiki.setup",
    "wiki_status": "compile.status",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
