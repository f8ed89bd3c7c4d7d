"""Harden a reader's file: PAFT's three parts, and those of WAFT that suit any schema."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import partial
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any

from openagent_lib.byo.feedback import Failures
from openagent_lib.byo.formats import Recording, files_read, read_recordings, text_of, write_records
from openagent_lib.byo.interfaces import reworded, with_fresh_keys, with_fresh_names
from openagent_lib.byo.write_back import written_back
from openagent_lib.conversation import Conversation
from openagent_lib.episode import Record
from openagent_lib.errors import InputError, unknown
from openagent_lib.files import file_digest, locked, written_whole
from openagent_lib.methods.paft.feedback import first_uses
from openagent_lib.methods.paft.mix import Edit, Mixer, Paft
from openagent_lib.settings import listed, validated

# Slips are left out, because a trainer that ignores `weight`, as TRL does, would learn them.
DEFAULT_PARTS = "efp", "sbp", "srp", "interface", "passing"

_BATCH = 128
_CHANGES = {
    "efp": "an error that shows a way round it",
    "sbp": "a lasting error, and a listed backup or else a refusal",
    "srp": "tools renamed and reworded",
    "interface": "fresh names, keys and order",
    "passing": "an error that a second try gets past",
    "slips": "a slip of the agent's own, at weight 0, and its correction",
}


@dataclass(frozen=True)
class Augmented:
    """Counts of records: `changed` by part, `unsuited` by the reason, and `refusals`."""

    read: int
    wanted: int
    changed: dict[str, int]
    unsuited: dict[str, int]
    refusals: int

    def __str__(self) -> str:
        total = sum(self.changed.values())
        lines = [f"Read {self.read:,} records, and changed {total:,}."]
        lines += [f"  {n:,} with {_CHANGES[part]} ({part})" for part, n in self.changed.items()]
        if self.changed.get("sbp"):
            lines.append(f"Of those with a lasting error, {self.refusals:,} end in a refusal.")
        if total < self.wanted:
            lines.append(f"That is fewer than the {self.wanted:,} that alpha asks for.")
        if self.unsuited:
            lines.append("Some parts did not suit some records:")
        return "\n".join(lines + [f"  {n:,} with {reason}" for reason, n in self.unsuited.items()])


class _Mixer(Mixer):
    """PAFT's way of sharing records among parts, with an edit of ours for every part."""

    def _apply(self, part: Any, conversation: Conversation) -> Conversation | None:
        return self.feedback[part](conversation, self._rng)


def augment(
    file: str | Path,
    out: str | Path,
    *,
    alpha: float = 0.3,
    parts: Sequence[str] = DEFAULT_PARTS,
    seed: int = 0,
    tools: str | Path | None = None,
    answers: str | Path | None = None,
    arguments: str = "object",
    exclude: Sequence[str] = (),
    fallback: Mapping[str, str] | None = None,
    refusal: Sequence[str] = (),
) -> Augmented:
    """Writes OpenAI chat JSONL: a record for each one read, in order, with `alpha` perturbed."""
    parts, excluded, fallbacks = listed(parts), set(listed(exclude)) - {""}, fallback or {}
    refusals = [refusal] if isinstance(refusal, str) else refusal
    if strays := [part for part in parts or [""] if part not in _CHANGES]:
        raise unknown("entry of --parts", strays[0], _CHANGES)
    mix = validated({"alpha": alpha}, Paft, "augment").model_copy(update={"parts": parts})
    if arguments not in ("string", "object"):
        raise unknown("form of arguments", str(arguments), ("string", "object"))
    if not all(text.strip() for text in refusals):
        raise InputError("--refusal is empty. Give the words in which the agent should give up.")
    out, extras = Path(out), [Path(path) if path else None for path in (tools, answers)]
    _check_may_write(out, files_read(Path(file), *extras))
    recordings, failures = (
        read_recordings(Path(file), *extras),
        Failures(excluded, fallbacks, refusals),
    )
    edits: dict[Any, Edit] = {
        "efp": failures.guided,
        "sbp": failures.lasting,
        "srp": partial(reworded, exclude=excluded),
        "interface": partial(with_fresh_names, exclude=excluded),
        "passing": failures.passing,
        "slips": failures.slip,
    }
    mixer, unsuited, names = _Mixer(mix, seed, edits), Counter[str](), set[str]()

    def records() -> Iterator[Record]:
        rng = Random(f"keys/{seed}")
        while batch := list(islice(recordings, _BATCH)):
            before = list(map(_to_perturb, batch))
            unsuited.update(reason for each in before for reason in _obstacles(each, parts))
            names.update(tool.name for each in before for tool in each.tools)
            for each, old, (part, new) in zip(batch, before, mixer(before), strict=True):
                record = written_back(each.record, old, new) if part else each.record
                yield with_fresh_keys(record, rng, excluded) if str(part) == "interface" else record

    with locked(out), written_whole(out) as draft:
        write_records(records(), draft, arguments)
        if absent := sorted({*excluded, *fallbacks, *fallbacks.values()} - names):
            raise unknown("tool", absent[0], get_close_matches(absent[0], names, 8, 0))
        _claim(out, draft)
    changed = {str(part): count for part, count in mixer.done.items()}
    obstacles = dict(unsuited + failures.obstacles)
    return Augmented(mixer.seen, mixer.wanted, changed, obstacles, failures.refused)


def _to_perturb(recording: Recording) -> Conversation:
    """Its `instructions` repeat the system messages."""
    conversation, record = recording.conversation(), recording.record
    prompts = (text_of(m) for m in record["messages"] if m["role"] in ("system", "developer"))
    return replace(conversation, instructions="\n".join(prompts))


def _claim(out: Path, draft: Path) -> None:
    """A hidden file beside the output has its digest, so that we replace only what we wrote."""
    mark, new = out.with_name(f".{out.name}.openagent"), file_digest(draft)
    old = file_digest(out) if out.exists() and out.stat().st_size else new
    if old != new and not (mark.exists() and old in mark.read_text()):
        raise InputError(f"{out} is not as augment wrote it. Remove it, or choose another --out.")
    mark.write_text(f"{new}\n{old}\n")  # The old one stays ours if we are stopped here.


def _check_may_write(out: Path, inputs: Sequence[Path]) -> None:
    if out.is_dir():
        raise InputError(f"{out} is a folder. Give --out a file's name.")
    if out.exists() and not out.is_file():
        raise InputError(f"{out} is not an ordinary file. Choose another --out.")
    if out.exists() and any(path.exists() and path.samefile(out) for path in inputs):
        raise InputError(f"{out} is an input, and would be overwritten. Choose another --out.")


def _obstacles(conversation: Conversation, parts: Sequence[str]) -> Iterator[str]:
    renaming = {"srp", "interface"}
    if renaming.intersection(parts) and not conversation.tools:
        yield "no tools to rename (--tools supplies a list)"
    if set(parts) - renaming and not first_uses(conversation):
        calls = any(message.action for message in conversation.messages)
        yield f"no {'answered ' * calls}call to break"
