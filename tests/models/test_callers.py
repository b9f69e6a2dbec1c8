"""What callers rely on, whichever server answers."""

import asyncio

import pytest

from daywiki.models import ModelError, QuestionFailed
from tests.loopback import LoopbackModel, Reply
from tests.models.example import DATA, QUESTION, VALUE, Notes
from tests.talk import Talk

pytestmark = pytest.mark.parametrize("backend", ["claude", "openai"])


def test_a_notebook_can_ask(serve, model, backend):
    async def cell():
        return model(backend).ask(QUESTION, Notes).value

    serve(Reply(data=DATA))
    assert asyncio.run(cell()) == VALUE


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        (Reply(text="No.", stop="refusal"), QuestionFailed),
        (Reply(status=413), QuestionFailed),
        (Reply(status=429), ModelError),
    ],
)
def test_a_failure_tells_whether_other_questions_are_worth_asking(
    serve, model, backend, reply, kind
):
    serve(reply)
    with pytest.raises(ModelError) as caught:
        model(backend).ask(QUESTION, Notes)
    assert caught.type is kind


def test_capture_names_the_setting_that_makes_its_requests_fit(story, home, backend):
    def answer(request):
        if request.size > 100_000:
            return Reply(status=400, text="prompt is too long: 44000 tokens > 25000 maximum")
        return Reply(data={"title": "Tea"})

    def capture():
        flags = ["--backend", backend, "--model", "haiku"]
        command = story.start("capture", transcript, *flags, environment=server.environment(home))
        return "".join(command.communicate()), command.returncode

    talk = Talk()
    for number in range(13):
        talk.round(f"Pot {number}? " + "It is a long story. " * 500, "Yes.")
    transcript = talk.save(home / ".claude")
    with LoopbackModel(answer) as server:
        said, status = capture()
        assert ("Lower `capture.chunk_tokens`" in said, status) == (True, 1), said
        assert all(f"Pot {number}?" in server.requests[0].text for number in range(13))
        story.write("daywiki.toml", "[capture]\nchunk_tokens = 20000")
        said, status = capture()
        assert status == 0, said
