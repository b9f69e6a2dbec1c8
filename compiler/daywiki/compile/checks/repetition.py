"""A passage that is sent again gives no second block, and brings back no deleted one."""

from daywiki.compile.checks.candidate import Candidate, Refusal


def repetition(edit: Candidate) -> Refusal | None:
    is_used = any(source.passage.id in edit.used for source in edit.sources)
    if is_used and edit.op in ("add", "supersede", "dispute"):
        return Refusal("a passage that it cites has been written up before", is_final=True)
    return None
