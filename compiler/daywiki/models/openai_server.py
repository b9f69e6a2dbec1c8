"""One chat completion from a server that may be only roughly compatible."""

import asyncio
import re
from dataclasses import dataclass, field

import msgspec
import openai
from msgspec import Struct

from daywiki.models import failures
from daywiki.models.credentials import public_url, safe_quote
from daywiki.models.protocol import ModelError, Question, Reply
from daywiki.models.schema import Schema
from daywiki.wiki.settings import ModelSettings

_SECONDS_TO_CONNECT = 10
_TOO_LONG = re.compile(r"context[ _](length|size|window)|prompt is too long", re.IGNORECASE)


class _Message(Struct):
    content: str | None = None
    refusal: str | None = None


class _Choice(Struct):
    message: _Message | None = None
    finish_reason: str | None = None
    error: object = None


class _Usage(Struct):
    cost: object = None


class _Completion(Struct):
    """The parts in use. The client's own types check nothing, and have no cost or error."""

    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    error: object = None

    @property
    def cost_usd(self) -> float | None:
        cost = self.usage and self.usage.cost
        return float(cost) if isinstance(cost, int | float) and cost >= 0 else None


@dataclass(frozen=True)
class Server:
    url: str = field(repr=False)
    key: str = field(repr=False)
    settings: ModelSettings = field(repr=False)

    def complete(self, question: Question, schema: Schema) -> Reply[str]:
        """The text of a whole answer, or `ModelError`."""
        try:
            body = asyncio.run(self._post(question, schema))
        except TimeoutError:
            raise self._error(failures.timed_out(self.settings.timeout_seconds)) from None
        except openai.APIStatusError as error:
            raise self._error(self._status_problem(error), _words(error.body)) from None
        except Exception as error:  # noqa: BLE001 - a bad URL or proxy raises the HTTP library's own
            problem = "The connection failed. Check that the server is running, and --base-url."
            raise self._error(problem, str(error.__cause__ or error)) from None
        try:
            completion = msgspec.json.decode(body, type=_Completion)
        except (ValueError, RecursionError):
            problem = "The response is no chat completion. Check --base-url; most end in /v1."
            raise self._error(problem, body.decode("utf-8", "replace")) from None
        return Reply(self._text(completion), completion.cost_usd)

    async def _post(self, question: Question, schema: Schema) -> bytes:
        # The client's time-outs start anew with every byte, so a deadline has to cancel it.
        async with (
            asyncio.timeout(self.settings.timeout_seconds),
            openai.AsyncOpenAI(
                base_url=self.url,
                api_key=self.key or "none",  # the client insists on one
                max_retries=self.settings.retries,
                timeout=openai.Timeout(None, connect=_SECONDS_TO_CONNECT),
            ) as client,
        ):
            response = await client.chat.completions.with_raw_response.create(
                model=self.settings.model,
                messages=[
                    {"role": "system", "content": _encodable(question.system)},
                    {"role": "user", "content": _encodable(question.prompt)},
                ],
                response_format={
                    "type": "json_schema",
                    "json_schema": {"name": "answer", "strict": True, "schema": schema},
                },
            )
            return response.content

    def _status_problem(self, error: openai.APIStatusError) -> str:
        if error.status_code in {401, 403}:
            return f"Access was denied. {'Check' if self.key else 'Set'} OPENAI_API_KEY."
        if error.code == "insufficient_quota":
            return failures.NO_CREDIT
        if _TOO_LONG.search(str(error.body)):
            return f"{failures.TOO_LONG} Or give the model a larger context."
        return failures.for_status(error.status_code, self.settings.model)

    def _text(self, completion: _Completion) -> str:
        choice = completion.choices[0] if completion.choices else _Choice()
        message, error = choice.message, choice.error or completion.error
        if choice.finish_reason == "length":
            problem, said = failures.CUT_OFF, ""
        elif choice.finish_reason == "content_filter":
            problem, said = "A content filter withheld the answer. Choose another --model.", ""
        elif message and message.refusal:
            problem, said = failures.REFUSED, message.refusal
        elif message is None or error or choice.finish_reason == "error":
            problem, said = "The response holds no answer. Try again later.", _words(error)
        else:
            return message.content or ""
        raise self._error(problem, said, completion.cost_usd)

    def _error(self, problem: str, said: str = "", cost_usd: float | None = None) -> ModelError:
        """Raise it `from None`: a chained error could show the key in a traceback."""
        detail = f" Details: {safe_quote(said, [self.key], self.url)}" if said else ""
        return ModelError(f"{public_url(self.url)}: {problem}{detail}", cost_usd)


def _words(error: object) -> str:
    return str(error.get("message", error) if isinstance(error, dict) else error or "")


def _encodable(text: str) -> str:
    """A file name that is not UTF-8 brings lone surrogates, which the client cannot send."""
    return text.encode("utf-8", "replace").decode()
