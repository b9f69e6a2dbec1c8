"""daywiki.toml as typed values."""

import difflib
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct, field

from daywiki.errors import DaywikiError
from daywiki.wiki.text import decode

SETTINGS_FILE = "daywiki.toml"

Backend = Literal["claude", "openai", "agent", "offline"]
Dollars = Annotated[float, Meta(ge=0)]
Share = Annotated[float, Meta(ge=0, le=1)]


class ModelSettings(Struct, frozen=True):
    backend: Backend = "claude"
    model: str = ""
    base_url: str = ""
    timeout_seconds: Annotated[float, Meta(gt=0)] = 600
    retries: Annotated[int, Meta(ge=0, le=10)] = 2


class CompileSettings(Struct, frozen=True):
    language: str = ""
    request_kb: Annotated[int, Meta(ge=32, le=2000)] = 64
    max_cost: Dollars = 5.0
    max_cost_per_day: Dollars = 5.0
    max_requests: Annotated[int, Meta(ge=1)] = 200


class CaptureSettings(Struct, frozen=True):
    exclude: tuple[str, ...] = ()
    archive: str = ".daywiki-archive"
    chunk_tokens: Annotated[int, Meta(ge=1000, le=1_000_000)] = 40_000
    overlap_messages: Annotated[int, Meta(ge=0, le=50)] = 2
    largest_result_kb: Annotated[int, Meta(ge=1)] = 1000
    compile_after: Annotated[str, Meta(pattern=r"^([01]?\d|2[0-3]):[0-5]\d$")] = "18:00"
    idle_minutes: Annotated[int, Meta(ge=0)] = 30


class PruneSettings(Struct, frozen=True):
    live: bool = False
    judge: Literal["rules", "jev"] = "rules"
    keep_recent: Annotated[int, Meta(ge=0)] = 6
    min_chars: Annotated[int, Meta(ge=0)] = 1500
    preview_chars: Annotated[int, Meta(ge=0, le=20_000)] = 600
    keep_above: Share = 0.5
    half_life: Annotated[int, Meta(ge=1)] = 12
    at_context: Annotated[float, Meta(ge=0.1, le=1)] = 0.6
    min_saving: Share = 0.25
    drawers: str = ""
    drawer_days: Annotated[int, Meta(ge=0)] = 30


class SearchSettings(Struct, frozen=True):
    semantic: bool = False
    model: str = "Xenova/all-MiniLM-L6-v2"


class SiteSettings(Struct, frozen=True):
    title: str = ""
    description: str = ""
    url: Annotated[str, Meta(pattern=r"^(https?://\S+)?$")] = ""
    language: str = "en"
    mermaid_script: str = ""
    private: tuple[str, ...] = ()
    private_tags: tuple[str, ...] = ()
    not_secrets: tuple[str, ...] = ()


class LintSettings(Struct, frozen=True):
    ignore: tuple[str, ...] = ()
    sparse_words: Annotated[int, Meta(ge=0)] = 50


class Settings(Struct, frozen=True):
    model: ModelSettings = field(default_factory=ModelSettings)
    compile: CompileSettings = field(default_factory=CompileSettings)
    capture: CaptureSettings = field(default_factory=CaptureSettings)
    prune: PruneSettings = field(default_factory=PruneSettings)
    search: SearchSettings = field(default_factory=SearchSettings)
    lint: LintSettings = field(default_factory=LintSettings)
    site: SiteSettings = field(default_factory=SiteSettings)


def read_settings(root: Path) -> Settings:
    """The wiki's settings; the defaults where it has no file."""
    path = root / SETTINGS_FILE
    if not path.exists():
        return Settings()
    try:
        table = tomllib.loads(decode(path.read_bytes()))
        _refuse_unknown(table, Settings, "")
        return msgspec.convert(table, Settings)
    except ValueError as error:
        raise DaywikiError(f"{path}: {error}") from error


def _refuse_unknown(table: dict[str, Any], shape: type[Struct], prefix: str) -> None:
    known = {item.name: item.type for item in msgspec.structs.fields(shape)}
    for key, value in table.items():
        if key not in known:
            nearest = difflib.get_close_matches(prefix + key, _setting_names(), n=1, cutoff=0)
            raise ValueError(f"there is no setting `{prefix}{key}`. Did you mean `{nearest[0]}`?")
        if isinstance(value, dict) and isinstance(known[key], type(Struct)):
            _refuse_unknown(value, known[key], f"{key}.")


def _setting_names() -> list[str]:
    return [
        f"{group.name}.{name}"
        for group in msgspec.structs.fields(Settings)
        for name in group.type.__struct_fields__
    ]
