"""Evens out the systems that the tests run on, or skips a test that needs what one lacks."""

import ctypes
import gc
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

IS_WINDOWS = sys.platform == "win32"
IS_WINE = IS_WINDOWS and hasattr(ctypes.windll.ntdll, "wine_get_version")
_BUNDLED = Path(find_spec("claude_agent_sdk").origin).parent / "_bundled"
CLAUDE = None if IS_WINE else shutil.which("claude", path=_BUNDLED)

needs_claude = pytest.mark.skipif(not CLAUDE, reason="the SDK has no Claude Code that runs here")
needs_ctrl_c = pytest.mark.skipif(IS_WINDOWS, reason="Windows cannot send Ctrl-C to one process")


def require_git():
    if not shutil.which("git"):
        pytest.skip("git is not installed")


def close_caches():
    """Windows cannot delete the caches that a finished command left open in this process."""
    gc.collect()


def remove_with_caches(folder):
    close_caches()
    shutil.rmtree(folder)


def symlink(link, target):
    if IS_WINDOWS:
        pytest.skip("symbolic links need special rights on Windows")
    link.symlink_to(target)
