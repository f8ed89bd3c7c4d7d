"""One request to an OpenAI-compatible server, and what its failure means."""

import json
import os
import re
import time
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import urlsplit

import openai

from openagent_lib.agents.adaptations import ADAPTATIONS, Adaptation
from openagent_lib.episode import Record
from openagent_lib.errors import InputError
from openagent_lib.redaction import KEY_VARIABLE, without_key

RETRIES = 3
UNPARSED_CALL = "unparsed_call"

_ROOT = "Check that the address is the API's root, which usually ends in /v1."
_ADVICE = {401: "Check {}.", 404: f"Check --model. {_ROOT}", 405: _ROOT}
_FOR_TOOLS = (
    "Check --model. For native calls vLLM needs --enable-auto-tool-choice and a "
    "--tool-call-parser, and llama.cpp needs --jinja; `--protocol paper` needs neither."
)
_OURS = {"model", "messages", "tools", "stream", "n"}
# A rejection without a known cause is a wrong setting if it comes this often before any answer.
_REJECTIONS = 3
_FILTERED = re.compile(r"filter|moderat|flagged|safety|content.(?:policy|exists)|inappropr", re.I)
# Ollama, llama.cpp and Groq answer with an error when the model's own call is broken.
_BROKEN_CALL = re.compile(r"(?:error parsing|failed to parse) (?:tool call|input)|tool_use_f", re.I)
_CONTROL_CODES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x1f\x7f-\x9f]")


class NoReply(Exception):
    """The service failed on this request, but may answer others."""


class Filtered(NoReply):
    """The service works, and objects to this request's content."""


class _Fault(NamedTuple):
    """`status` is 0 where no response came. `code` is the server's name for the error."""

    status: int
    message: str
    code: str = ""
    wait: str = ""


class Service:
    def __init__(
        self,
        url: str,
        model: str,
        max_tokens: int,
        timeout: float,
        extra_body: Record,
        key_variable: str = KEY_VARIABLE,
    ) -> None:
        self.url, self.model, self.max_tokens = _checked_url(url), model, max_tokens
        self._key_variable, key = key_variable, os.environ.get(key_variable, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{key_variable} holds characters that no key has. Copy it again.")
        if not isinstance(extra_body, dict) or _OURS & extra_body.keys():
            raise InputError(f"--extra-body is a JSON object without {', '.join(sorted(_OURS))}.")
        self.extra_body = extra_body
        self._client = openai.OpenAI(
            base_url=self.url,
            api_key=key or "none",  # Servers without keys still want some text.
            timeout=openai.Timeout(timeout, connect=min(timeout, 5)),
            max_retries=0,
        )
        self.adapted: list[Adaptation] = []
        self.has_answered = False
        self._rejections: list[str] = []

    def ask(self, request: Record) -> Record:
        """The response's JSON. An adaptation is kept only once it has led to an answer."""
        adapted, retries = list(self.adapted), 0
        while isinstance(outcome := self._post(body := self._body(request, adapted)), _Fault):
            if _BROKEN_CALL.search(f"{outcome.code} {outcome.message}"):
                outcome = {UNPARSED_CALL: outcome.message}
                break
            if outcome.status in (400, 422) and (cure := self._cure(outcome, request, adapted)):
                adapted.append(cure)
            elif (outcome.status in (0, 408, 409, 429) or outcome.status >= 500) and (
                retries < RETRIES
            ):
                time.sleep(min(float(outcome.wait), 60) if outcome.wait else 2**retries / 2)
                retries += 1
            else:
                raise self._error_for(outcome, "tools" in body)
        self.adapted = [each for each in ADAPTATIONS if each in (*self.adapted, *adapted)]
        self.has_answered = True
        return outcome

    def check_was_accepted(self) -> None:
        """For when there is nothing else to try."""
        if self._rejections and not self.has_answered:
            raise InputError(self._rejections[-1])

    def _body(self, request: Record, adapted: list[Adaptation]) -> Record:
        body = {"model": self.model, **request, "temperature": 0, "max_tokens": self.max_tokens}
        for adaptation in adapted:
            body = adaptation.change(body)
        return {key: value for key, value in (body | self.extra_body).items() if value is not None}

    def _cure(self, fault: _Fault, request: Record, adapted: list[Adaptation]) -> Adaptation | None:
        sent = self._body(request, adapted)
        named = (each for each in ADAPTATIONS if re.search(rf"\b{each.field}\b", fault.message))
        return next((each for each in named if self._body(request, [*adapted, each]) != sent), None)

    def _post(self, body: Record) -> Record | _Fault:
        try:
            text = self._client.post("/chat/completions", body=body, cast_to=str)
        except openai.APIStatusError as fault:
            said = without_key(fault.response.text, self._key_variable)
            return _fault_in(said, fault.status_code, fault.response.headers)
        except openai.APIConnectionError as fault:
            if not self.has_answered and type(fault.__cause__).__name__.startswith("Connect"):
                raise InputError(
                    f"There is no answer from {self.url}. Check it, and that the server runs."
                ) from None
            late = isinstance(fault, openai.APITimeoutError)
            return _Fault(0, f"The request {'timed out' if late else 'was lost'}.")
        text = without_key(text, self._key_variable)
        return _completion(text) or _fault_in(text, 200, {})

    def _error_for(self, fault: _Fault, with_tools: bool) -> Exception:
        status, said = fault.status, f"answered {fault.status}: {fault.message[:300].rstrip('.')}."
        if not status:
            return NoReply(fault.message)
        if status in _ADVICE:
            return InputError(f"{self.url} {said} {_ADVICE[status].format(self._key_variable)}")
        if _FILTERED.search(f"{fault.code} {fault.message}"):
            return Filtered(f"The server {said}")
        if status == 200 and not self.has_answered:
            return InputError(f"{self.url} did not answer with a chat completion. {_ROOT}")
        if status in (400, 403, 422) and not self.has_answered:
            advice = _FOR_TOOLS if with_tools else "Check --model."
            advice = f"Check {self._key_variable} and --model." if status == 403 else advice
            self._rejections.append(f"{self.url} {said} {advice}")
            if len(self._rejections) >= _REJECTIONS:
                return InputError(self._rejections[-1])
        unproven = status >= 500 and not self.has_answered  # Some say this of an unknown model.
        return NoReply(f"The server {said}{' Check --model.' * unproven}")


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


def _fault_in(text: str, status: int, headers: Mapping[str, str]) -> _Fault:
    """From any body. Gateways send errors under status 200, with the true one inside."""
    message, code = text, ""
    try:
        body = json.loads(text)
        error = (body[0] if isinstance(body, list) else body)["error"]
        details = error if isinstance(error, dict) else {"message": error}
        message, code = str(details.get("message") or text), str(details.get("code") or "")
        message += f" ({details['param']})" if details.get("param") else ""
        if status == 200 and error:
            status = int(code) if re.fullmatch("[45][0-9][0-9]", code) else 502
    except (ValueError, LookupError, TypeError, RecursionError):
        pass
    message = without_key(" ".join(_CONTROL_CODES.sub(" ", message).split()))
    wait = re.fullmatch(r"[0-9]+(\.[0-9]+)?", headers.get("Retry-After", ""))
    return _Fault(status, message, code, wait[0] if wait else "")
