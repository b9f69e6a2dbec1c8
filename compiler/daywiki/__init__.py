"""Compile daily logs into a cited Markdown wiki.

The names in `__all__` are the public API. Each is imported when it is first used.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from daywiki.compile.estimate import estimate_compile as estimate_compile
    from daywiki.compile.run import compile_wiki as compile_wiki
    from daywiki.compile.status import wiki_status as wiki_status
    from daywiki.compile.work import CompileOptions as CompileOptions
    from daywiki.errors import DaywikiError as DaywikiError
    from daywiki.graph.links import LinkGraph as LinkGraph
    from daywiki.wiki.setup import init_wiki as init_wiki
    from daywiki.wiki.wiki import Wiki as Wiki

_MODULES = {
    "CompileOptions": "compile.work",
    "DaywikiError": "errors",
    "LinkGraph": "graph.links",
    "Wiki": "wiki.wiki",
    "compile_wiki": "compile.run",
    "estimate_compile": "compile.estimate",
    "init_wiki": "wiki.setup",
    "wiki_status": "compile.status",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
