"""The decoders against the plainest computation: one whole forward pass for each token."""

from random import Random

import pytest
import torch

from openagent_lib.models.decoding import SharedPromptDecoder, Turn
from openagent_lib.models.plain_decoding import PlainDecoder

STOPS = list(range(2, 49152, 5))  # A random model then ends its turns at ragged lengths.
LIMIT = 7


@torch.no_grad()
def one_by_one(model, ids, context):
    written = []
    while len(written) < LIMIT and len(ids + written) <= context:
        token = int(model(torch.tensor([ids + written])).logits[0, -1].argmax())
        if token % 5 == 2:
            return written, True
        written.append(token)
    return written, False


@pytest.mark.parametrize(
    ("decoder", "family"),
    [
        (SharedPromptDecoder, "llama"),
        (SharedPromptDecoder, "qwen2"),
        (SharedPromptDecoder, "qwen3"),
        (PlainDecoder, "gpt2"),
    ],
)
def test_same_greedy_tokens_over_ragged_turns_and_mixed_prompts(tiny_model, decoder, family):
    model, rng = tiny_model(family), Random(0)

    def some(most):
        return [rng.randrange(3, 49152) for _ in range(rng.randint(1, most))]

    prompts = [tuple(some(30)) for _ in range(3)]
    decode = decoder(model, STOPS, 2048)
    episodes, endings = [], set()
    for _ in range(3):
        episodes += [(prompt, None, [*prompt]) for prompt in rng.choices(prompts, k=5)]
        turns = [Turn(prompt, past, some(9)) for prompt, past, _ in episodes]
        going_on = []
        for (_, _, seen), turn, got in zip(episodes, turns, decode(turns, LIMIT), strict=True):
            ended = got.past is not None
            assert (got.ids, ended) == one_by_one(model, seen + turn.new, 2048)
            endings.add(ended)
            if ended:
                going_on.append((turn.prompt, got.past, seen + turn.new + got.ids))
        episodes = going_on
    assert endings == {True, False}


@pytest.mark.parametrize(
    ("decoder", "family"), [(SharedPromptDecoder, "llama"), (PlainDecoder, "gpt2")]
)
def test_the_end_of_the_context_stops_only_the_episode_that_reaches_it(tiny_model, decoder, family):
    model = tiny_model(family, context=16)
    turns = [Turn((5, 6), None, [9] * length) for length in (14, 12, 1)]
    got = decoder(model, [2], 16)(turns, LIMIT)
    assert [len(continuation.ids) for continuation in got] == [1, 3, LIMIT]
