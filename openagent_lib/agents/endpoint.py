"""An agent behind an OpenAI-compatible endpoint. Responses are kept, so a stop costs nothing."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from threading import Lock

from openagent_lib.agents.service import Filtered, NoReply, Service
from openagent_lib.agents.wire import reply_from, request_for, usage_of
from openagent_lib.conversation import Conversation, Reply
from openagent_lib.episode import Record
from openagent_lib.errors import InputError
from openagent_lib.files import checked_format, digest

_FORMAT = 1
# Failures in a row after which we stop sending, by whether the service has ever answered.
_PATIENCE = {True: 64, False: 8}


@dataclass
class Tokens:
    """`reused` requests were answered from the file, at no cost."""

    requests: int = 0
    reused: int = 0
    prompt: int = 0
    completion: int = 0

    def __str__(self) -> str:
        return (
            f"{self.requests:,} requests took {self.prompt:,} prompt and {self.completion:,} "
            f"completion tokens; {self.reused:,} more were answered from earlier replies."
        )


class EndpointAgent:
    def __init__(self, service: Service, replies: Path, concurrency: int) -> None:
        self._service, self._path, self._concurrency = service, replies, concurrency
        self._responses = _read_responses(replies)
        self._lock, self._failures_in_a_row = Lock(), 0
        self.tokens = Tokens()

    @property
    def service_notes(self) -> list[str]:
        return [*filter(None, (each.note for each in self._service.adapted)), str(self.tokens)]

    def __call__(self, conversations: Sequence[Conversation]) -> list[Reply]:
        service, requests = self._service, list(map(request_for, conversations))
        settings = service.url, service.model, service.max_tokens
        keys = [digest([*settings, request | service.extra_body]) for request in requests]
        new = {key: r for key, r in zip(keys, requests, strict=True) if key not in self._responses}
        self.tokens.reused += len(keys) - len(new)
        service.has_answered |= len(new) < len(set(keys))
        failures = {}
        while new and not self.tokens.requests:
            key = next(iter(new))  # One at a time, so that a wrong setting costs little.
            failures[key] = self._fetch(key, new.pop(key))
        service.check_was_accepted()
        pool = ThreadPoolExecutor(self._concurrency)
        try:
            failures.update(zip(new, pool.map(self._fetch, new, new.values()), strict=True))
        finally:
            pool.shutdown(cancel_futures=True)  # Those under way are paid for, so keep them.
        return [
            Reply("", "not_run", note=failures[key])
            if failures.get(key)
            else reply_from(self._responses[key], conversation, request)
            for key, conversation, request in zip(keys, conversations, requests, strict=True)
        ]

    def _fetch(self, key: str, request: Record) -> str | None:
        """Why there is no response, if there is none."""
        if self._failures_in_a_row >= _PATIENCE[self._service.has_answered]:
            return "Not sent, after many failures in a row. Check the server, and --model."
        try:
            response = self._service.ask(request)
        except NoReply as fault:
            with self._lock:
                self._failures_in_a_row += not isinstance(fault, Filtered)
            return str(fault)
        line = json.dumps({"format": _FORMAT, "request": key, "response": response})
        with self._lock, self._path.open("a", encoding="utf-8") as file:
            file.write(line + "\n")
            self._responses[key], self._failures_in_a_row = response, 0
            read, written = usage_of(response)
            self.tokens.requests += 1
            self.tokens.prompt += read
            self.tokens.completion += written
        return None


def _read_responses(path: Path) -> dict[str, Record]:
    if not path.exists():
        return {}
    *lines, torn = path.read_bytes().split(b"\n")  # A stop may tear the last one.
    responses = {}
    for number, line in enumerate(lines, 1):
        try:
            entry = checked_format(json.loads(line), _FORMAT, f"{path}, line {number},")
            responses[entry["request"]] = entry["response"]
        except (json.JSONDecodeError, UnicodeError, KeyError):
            raise InputError(f"{path}, line {number}, is damaged. Remove that line.") from None
    with path.open("r+b") as file:
        file.truncate(path.stat().st_size - len(torn))
    return responses
