"""Choose which conversations are perturbed, and by which part."""

from collections.abc import Sequence
from random import Random
from typing import Literal

from pydantic import Field

from openagent_lib.conversation import Conversation
from openagent_lib.paft.feedback import end_in_refusal, recover_from_anomaly
from openagent_lib.paft.symbols import rewrite_tools
from openagent_lib.settings import Settings

Part = Literal["efp", "sbp", "srp"]


class Paft(Settings):
    alpha: float = Field(0.3, ge=0, le=1)
    parts: tuple[Part, ...] = Field(("efp", "sbp", "srp"), min_length=1)


def perturb(
    conversations: Sequence[Conversation], paft: Paft, seed: int = 0, per_menu: int = 1
) -> list[Conversation]:
    """As many conversations, in order, with a share `alpha` perturbed by the parts in equal shares.

    One that suits no part is passed over for another, while any are left. Each rewritten tool list
    serves `per_menu` conversations, so that they can be packed behind one prompt.
    """
    rng = Random(f"paft/{seed}")
    done = dict.fromkeys(sorted(paft.parts), 0)
    wanted = round(paft.alpha * len(conversations))

    def apply(part: Part, conversation: Conversation) -> Conversation | None:
        if part == "srp":
            return rewrite_tools(conversation, Random(f"srp/{seed}/{done[part] // per_menu}"))
        return (recover_from_anomaly if part == "efp" else end_in_refusal)(conversation, rng)

    mixed = list(conversations)
    for index in rng.sample(range(len(mixed)), len(mixed)):
        if sum(done.values()) == wanted:
            break
        for part in sorted(done, key=done.__getitem__):
            if changed := apply(part, mixed[index]):
                mixed[index] = changed
                done[part] += 1
                break
    return mixed
