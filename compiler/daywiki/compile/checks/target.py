"""The place of an edit exists, and the model has seen it."""

from daywiki.compile.checks.candidate import Candidate, Refusal
from daywiki.wiki.text import fold
from daywiki.wiki.values import HISTORY, is_listing


def target(edit: Candidate) -> Refusal | None:
    if not edit.target_was_shown:
        return Refusal("this article exists, and you had not been shown what it says")
    if edit.block_id is None:
        if edit.op != "add":
            return Refusal(f"`{edit.op}` needs a block")
        if is_listing(edit.section) or fold(edit.section) == fold(HISTORY):
            return Refusal(f"the section {edit.section} is kept by code")
        return None
    if edit.shown is None:
        return Refusal(f"block {edit.block_id} is none of those shown for this article")
    if edit.block is None:
        return Refusal(f"block {edit.block_id} was changed or removed meanwhile")
    if edit.op != "add" and edit.block.hash in edit.replaced:
        return Refusal(f"another edit already replaces block {edit.block_id}")
    return None
