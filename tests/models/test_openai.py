"""The real client, against a scripted server."""

import json
import os
import socket
import traceback

import pytest

from daywiki.models import ModelError, Question
from daywiki.models.schema import schema_for
from tests.loopback import Reply
from tests.models.example import DATA, QUESTION, VALUE, Notes

GOOD = Reply(data=DATA)


def failure(model):
    with pytest.raises(ModelError) as caught:
        model.ask(QUESTION, Notes)
    return caught.value


@pytest.mark.parametrize("cost", [None, 0, 0.012])
def test_one_strict_request_gives_a_typed_answer(serve, model, cost):
    server = serve(Reply(data=DATA, cost=cost))
    reply = model("openai").ask(QUESTION, Notes)
    assert (reply.value, reply.cost_usd) == (VALUE, cost)
    (request,) = server.requests
    system, prompt = (message["content"] for message in request.body["messages"])
    assert system.startswith(QUESTION.system)
    assert prompt == QUESTION.prompt
    assert json.loads(system.splitlines()[-1]) == request.schema == schema_for(Notes)
    assert request.body["response_format"]["json_schema"]["strict"]
    assert (request.body["model"], request.headers["authorization"]) == ("tiny", "Bearer dummy")


def test_a_lone_surrogate_does_not_stop_a_request(serve, model):
    serve(GOOD)
    assert model("openai").ask(Question("Notes.", "caf\udce9.md"), Notes).value == VALUE


def test_the_base_url_of_the_settings_wins_and_needs_no_key(serve, model):
    ours, other = serve(GOOD), serve(GOOD)
    del os.environ["OPENAI_API_KEY"]
    local = model("openai", base_url=f"{ours.url}/v1")
    assert local.account() == f"tiny at {ours.url}/v1, without a key"
    assert local.ask(QUESTION, Notes).value == VALUE
    assert (len(ours.requests), len(other.requests)) == (1, 0)


def test_a_model_is_required(model):
    with pytest.raises(ModelError, match="--model"):
        model("openai", model="")


def test_openai_itself_needs_a_key(serve, model, monkeypatch):
    serve(GOOD)
    del os.environ["OPENAI_API_KEY"], os.environ["OPENAI_BASE_URL"]
    monkeypatch.delattr("openai.AsyncOpenAI")  # so that no request can leave the machine
    assert "OPENAI_API_KEY is not set" in str(failure(model("openai")))


def test_a_key_that_is_no_header_is_not_shown(serve, model):
    serve(GOOD)
    os.environ["OPENAI_API_KEY"] = "sk-first\nsecond"
    assert str(failure(model("openai"))).endswith("a character that no key has. Copy it again.")


def test_retries(serve, model):
    server = serve(Reply(status=503), Reply(status=429), GOOD)
    assert "rate or usage limit" in str(failure(model("openai", retries=1)))
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (Reply(status=401), "Check OPENAI_API_KEY"),
        (Reply(status=402), "no credit"),
        (Reply(status=404), "knows no model `tiny`"),
        (Reply(status=429), "rate or usage limit"),
        (Reply(status=429, body='{"error": {"code": "insufficient_quota"}}'), "no credit"),
        (Reply(status=502, body="<h1>Bad Gateway</h1>"), "overloaded or failing"),
        (Reply(status=400, text="exceeds the available context size"), "`compile.request_kb`"),
        (Reply(status=400, text="response_format is unknown"), "response_format is unknown"),
        (Reply(body="<html>Welcome</html>"), "no chat completion"),
        (Reply(body="[]"), "no chat completion"),
        (Reply(body='{"choices": []}'), "holds no answer"),
        (Reply(body='{"error": {"message": "Provider is down"}}'), "Provider is down"),
    ],
)
def test_a_failed_request_is_explained(serve, model, reply, words):
    server = serve(reply)
    assert words in str(failure(model("openai")))
    assert len(server.requests) == 1


def test_an_answer_that_ended_in_an_error_is_not_used(serve, model):
    choice = {"message": {"content": json.dumps(DATA)}, "finish_reason": "error"}
    serve(Reply(body=json.dumps({"choices": [choice]})))
    assert "holds no answer" in str(failure(model("openai")))


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (Reply(data=DATA, stop="cut_off", cost=0.5), "cut off"),
        (Reply(data=DATA, stop="content_filter", cost=0.5), "content filter"),
        (Reply(text="Not that.", stop="refusal", cost=0.5), "refused"),
        (Reply(text="Tea is nice.", cost=0.5), "not JSON"),
        (Reply(text="", cost=0.5), "is empty"),
        (Reply(data={"notes": 1}, cost=0.5), "does not follow the schema"),
    ],
)
def test_an_unusable_answer_is_an_error_with_its_cost(serve, model, reply, words):
    serve(reply)
    error = failure(model("openai"))
    assert words in str(error)
    assert error.cost_usd == 0.5


@pytest.mark.parametrize(
    "stall", [Reply(delay=600), Reply(data=DATA, trickle=0.05), Reply(status=429, retry_after=50)]
)
def test_the_deadline_covers_the_whole_request(serve, model, stall):
    serve(stall)
    assert "within 0.5 s" in str(failure(model("openai", timeout_seconds=0.5, retries=1)))


def test_a_server_that_is_not_running(serve, model):
    serve(GOOD)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{reserved.getsockname()[1]}/v1"
        assert f"{url}: The connection failed" in str(failure(model("openai", base_url=url)))


@pytest.mark.parametrize(
    "url",
    [
        "http://ann:hunter%322@{host}/v1",
        "http://ann:hunter22@{host}/v1?token=hunter22",
        "ann:hunter22@{host}/v1",
        "http://ann:hunter22@{host}port/v1",
    ],
)
def test_no_secret_is_shown_even_if_the_server_repeats_it(serve, model, url):
    server = serve(Reply(status=401, text="sk-secret, hunter22 and YW5uOmh1bnRlcjIy are wrong"))
    os.environ["OPENAI_API_KEY"] = "sk-secret"
    host = server.url.removeprefix("http://")
    remote = model("openai", base_url=url.format(host=host))
    shown = remote.account() + "".join(traceback.format_exception(failure(remote)))
    assert host in shown
    assert [word for word in ["sk-secret", "hunter", "YW5u"] if word in shown] == []
