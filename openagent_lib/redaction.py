"""Keep keys out of everything that we write or print."""

import os
import re
from functools import cache

KEY_VARIABLE = "OPENAI_API_KEY"
SECRET_NAME = re.compile(r"(?:key|token|secret|password)$", re.IGNORECASE)

_SHORTEST = 8  # A shorter one is a placeholder, and may be an ordinary word.


def without_key(text: str, variable: str = KEY_VARIABLE) -> str:
    return _without(os.environ.get(variable, ""), text)


def without_secrets(text: str) -> str:
    """For a tool's exception, which may quote any credential in the environment."""
    for name, value in os.environ.items():
        if SECRET_NAME.search(name):
            text = _without(value, text)
    return text


def _without(secret: str, text: str) -> str:
    secret = secret.strip()
    return _spellings(secret).sub("[key]", text) if len(secret) >= _SHORTEST else text


@cache
def _spellings(secret: str) -> re.Pattern[str]:
    """Any character may be escaped, as in JSON, in JSON within JSON, or in an address."""

    def spellings(character: str) -> str:
        code, escape = ord(character), "" if character.isalnum() else r"\\{0,7}"
        return rf"(?:{escape}{re.escape(character)}|(?i:\\{{1,4}}u{code:04x}|%{code:02x}))"

    return re.compile("".join(map(spellings, secret)))
