"""A reader's files. Each format has an adapter to one inner form, OpenAI's chat."""

from openagent_lib.byo.formats.bfcl import Accepted
from openagent_lib.byo.formats.messages import calls_of, fresh_ids, has_media, text_of, tool_call
from openagent_lib.byo.formats.recordings import Recording, files_read, read_recordings
from openagent_lib.byo.formats.tool_lists import tool_of
from openagent_lib.byo.formats.writing import write_records

__all__ = [
    "Accepted",
    "Recording",
    "calls_of",
    "files_read",
    "fresh_ids",
    "has_media",
    "read_recordings",
    "text_of",
    "tool_call",
    "tool_of",
    "write_records",
]
