"""Runs the same work on the same wiki again and again, with a fault at another write each time."""

import random
import shutil
import tempfile

from tests.faults.disk import FAULTS, KILL, attempt
from tests.faults.promises import EFFORT

_SAMPLE = 8


class Trials:
    """Making it runs the work without a fault. Each trial leaves the wiki as its fault did.

    Unless it is thorough, it tries the writes to what lasts, and a sample of the others.
    """

    def __init__(self, story, work, thorough=EFFORT > 1):
        self._root, self._work, self._thorough = story.root, work, thorough
        self._start = tempfile.mkdtemp(dir=story.root.parent)
        shutil.copytree(story.root, self._start, dirs_exist_ok=True)
        self._writes = self._attempt().writes

    def __iter__(self):
        chance = random.Random(0)
        sample = chance.sample(range(len(self._writes)), min(_SAMPLE, len(self._writes)))
        for at, write in enumerate(self._writes):
            faults = FAULTS if write.needs_room else [KILL]
            if self._thorough:
                yield from (self._trial(fault, at) for fault in faults)
            elif at in sample or _lasts(write):
                yield self._trial(chance.choice(faults), at)

    def kills_under(self, folder):
        chosen = [at for at, write in enumerate(self._writes) if write.path.startswith(folder)]
        assert chosen
        return (self._trial(KILL, at) for at in chosen)

    def _trial(self, fault, at):
        print(f"{fault} at write {at}: {self._writes[at]}")
        outcome = self._attempt(fault, at)
        assert len(outcome.writes) > at, "the fault did not come"
        return fault, outcome.writes[at], outcome.value

    def _attempt(self, *fault):
        shutil.rmtree(self._root)
        shutil.copytree(self._start, self._root)
        outcome = attempt(self._work, self._root, *fault)
        assert not outcome.crash, outcome.crash
        return outcome


def _lasts(write):
    is_passing = write.path.startswith((".daywiki/", "site", "…")) or "partial" in write.path
    return not is_passing or write.path.startswith(".daywiki/jobs/")
