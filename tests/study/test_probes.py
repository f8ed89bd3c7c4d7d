import pytest
import torch

from openagent_lib import rollout
from openagent_lib.agents import Reference
from openagent_lib.models.chat import ChatFormat
from openagent_lib.sandbox.poi import SEARCH
from openagent_lib.shifts import SHIFTS
from openagent_lib.study.probes import probe


def log_chances(model, ids):
    return model(torch.tensor([ids])).logits[0].log_softmax(-1).detach()


@pytest.mark.parametrize("family", ["llama", "gpt2"])
def test_distance_is_the_plain_kl_at_the_agents_tokens(tiny_model, tokenizer, closed, family):
    model, base, chat = tiny_model(family), tiny_model(family), ChatFormat(tokenizer)
    episodes = rollout(Reference("none"), closed[:3])
    assert [row["kl"] for row in probe(model, base, tokenizer, episodes)] == [0, 0, 0]
    model.lm_head.weight.data *= 1.5
    for episode, row in zip(episodes, probe(model, base, tokenizer, episodes), strict=True):
        system, *turns = episode.conversation.turns()
        prompt, (ids, own) = chat.prompt(system), chat.episode(turns)
        ours, theirs = (log_chances(m, prompt + ids)[len(prompt) - 1 : -1] for m in (model, base))
        wanted = torch.nn.functional.kl_div(
            theirs[own], ours[own], reduction="sum", log_target=True
        )
        assert (row["kl"], row["tokens"]) == (pytest.approx(float(wanted), rel=1e-3), sum(own))


def test_anchoring_is_the_chance_of_each_name_after_the_models_own_words(
    tiny_model, tokenizer, closed, saying
):
    model, chat = tiny_model().double(), ChatFormat(tokenizer)
    model.lm_head.weight.data *= 0.01  # Or a long name's chance is too small for a float.
    erased = SHIFTS["identity_erasure"]
    scenario = next(erased(s, SEARCH) for s in closed if erased.touches(s, SEARCH))
    replies = "Call: other(a=1)", f"Now this.\nCall: {SEARCH}(name=1)", "Answer: 1"
    chose, gave_up = (rollout(saying(*r), [scenario])[0] for r in (replies, ["Refuse: no"]))
    (row,) = probe(model, model, tokenizer, [chose, gave_up])
    system, *turns = chose.conversation.turns()
    before = chat.prompt(system) + chat.episode(turns[:3])[0] + chat.encode("Now this.\nCall:")
    for column, name in (("old", SEARCH), ("new", "Tool_c3d8")):
        ids = chat.encode(f" {name}")
        every = log_chances(model, before + ids)[len(before) - 1 : -1]
        wanted = float(every[range(len(ids)), ids].sum().exp())
        assert row[column] == pytest.approx(wanted, rel=1e-3, abs=0) and wanted > 0
