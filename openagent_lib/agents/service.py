"""One request to an OpenAI-compatible server, and what its failure means."""

import json
import os
import time
from urllib.parse import urlsplit

import openai

from openagent_lib.episode import Record
from openagent_lib.errors import InputError

KEY_VARIABLE = "OPENAI_API_KEY"
RETRIES = 3

_ADVICE = {
    401: f"Check {KEY_VARIABLE}.",
    403: f"Check {KEY_VARIABLE}, and that it may use this model.",
    404: "Check --model, and that the address is the API's root, which usually ends in /v1.",
    405: "Check that the address is the API's root, which usually ends in /v1.",
}
_FOR_TOOLS = (
    "Check --model. For native calls vLLM needs --enable-auto-tool-choice and a "
    "--tool-call-parser, and llama.cpp needs --jinja; `--protocol paper` needs neither."
)


class NoReply(Exception):
    """The service failed on this request, but may answer others."""


class Service:
    def __init__(self, url: str, model: str, max_tokens: int, timeout: float) -> None:
        self.url, self.model, self.max_tokens = _checked_url(url), model, max_tokens
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(f"{KEY_VARIABLE} holds characters that no key has. Copy it again.")
        if not timeout > 0:
            raise InputError("--timeout must be above 0.")
        # The client waits as Retry-After asks. Servers without keys still want some text.
        self._client = openai.OpenAI(
            base_url=self.url,
            api_key=self._key or "none",
            timeout=openai.Timeout(timeout, connect=min(timeout, 5)),
            max_retries=RETRIES,
        )
        self._options: Record = {"temperature": 0, "max_tokens": max_tokens}
        self._tried = False
        self.has_answered = False

    def ask(self, request: Record) -> Record:
        """The response's JSON. Until one has come, a refusal is taken for a wrong setting."""
        response = _completion(self._without_key(self._send(request)))
        if response is None and not self.has_answered:
            raise InputError(f"{self.url} did not answer with a chat completion. {_ADVICE[405]}")
        if response is None:
            raise NoReply("The response was not a chat completion.")
        self.has_answered = True
        return response

    def _send(self, request: Record) -> str:
        """The very first attempt is not retried by the client, so a wrong address fails at once."""
        first, self._tried, options = not self._tried, True, dict(self._options)
        client = self._client.with_options(max_retries=0) if first else self._client
        create = client.chat.completions.with_raw_response.create
        try:
            return str(create(model=self.model, **request, **options).text)
        except openai.APIStatusError as fault:
            status = fault.status_code
            if first and (status in (408, 429) or status >= 500):
                wait = fault.response.headers.get("Retry-After", "")
                time.sleep(min(float(wait), 60) if wait.isdecimal() else 1)
            elif not (status == 400 and self._adapt(fault.message, options)):
                raise self._refusal(status, fault.message) from None
        except openai.APIConnectionError as fault:
            if not first:
                late = isinstance(fault, openai.APITimeoutError)
                raise NoReply(f"The request {'timed out' if late else 'was lost'}.") from None
            if type(fault.__cause__).__name__.startswith("Connect"):
                raise InputError(
                    f"There is no answer from {self.url}. Check it, and that the server runs."
                ) from None
        return self._send(request)

    def _refusal(self, status: int, message: str) -> Exception:
        said = f"answered {status}: {self._without_key(' '.join(message.split()))[:300]}."
        if status in _ADVICE or (status in (400, 422) and not self.has_answered):
            return InputError(f"{self.url} {said} {_ADVICE.get(status, _FOR_TOOLS)}")
        unproven = status >= 500 and not self.has_answered  # Some say this of an unknown model.
        return NoReply(f"The server {said}{' Check --model.' * unproven}")

    def _adapt(self, complaint: str, sent: Record) -> bool:
        """OpenAI's reasoning models want another name for the limit, and no temperature."""
        if "max_tokens" in sent and "max_completion_tokens" in complaint and "support" in complaint:
            self._options.pop("max_tokens", None)
            self._options["max_completion_tokens"] = self.max_tokens
        elif "temperature" in sent and "temperature" in complaint and "support" in complaint:
            self._options.pop("temperature", None)
        return self._options != sent

    def _without_key(self, text: str) -> str:
        """A very short key is a placeholder, and may be an ordinary word."""
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text


def _checked_url(url: str) -> str:
    try:
        parts = urlsplit(url.strip())
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid:
        raise InputError("--endpoint must be an address such as http://localhost:8000/v1.")
    if parts.username or parts.password or parts.query:
        raise InputError(
            f"The address is recorded, so put no key or query in it. Use {KEY_VARIABLE}."
        )
    return url.strip().rstrip("/").removesuffix("/chat/completions")


def _completion(text: str) -> Record | None:
    try:
        response: Record = json.loads(text)
        message = response["choices"][0]["message"]
        calls = [call["function"]["name"] for call in message.get("tool_calls") or ()]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    return response if all(isinstance(name, str) for name in calls) else None
