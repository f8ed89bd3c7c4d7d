from copy import deepcopy
from itertools import cycle

import pytest
import torch

from openagent_lib import Episode, Reply, rollout
from openagent_lib.agents.local import LocalAgent
from openagent_lib.models.attention import forgo_prompt_sharing
from openagent_lib.models.chat import ChatFormat
from openagent_lib.models.decoding import SharedPromptDecoder, Turn
from openagent_lib.models.plain_decoding import PlainDecoder
from openagent_lib.training import grpo
from openagent_lib.training.compute import Compute
from openagent_lib.training.rewards import Reward
from openagent_lib.training.stages import GrpoStage


@pytest.fixture
def scripted_play(monkeypatch, tokenizer):
    """A random model never earns a reward, so these tests give the trainer its episodes."""
    episodes = []

    def play(agent, scenarios, **_):
        for scenario, right in zip(scenarios, cycle((True, False, False, False)), strict=False):
            answer = ", ".join(map(str, scenario.expected)) if right else "0"
            texts = iter(["Call: nothing(x=1)"] * (len(episodes) % 3) + [f"Answer: {answer}"])

            def say(conversations, texts=texts):
                text = next(texts)
                return [Reply(text, tokens=tuple(tokenizer.encode(text)))]

            episodes.extend(rollout(say, [scenario]))
        return episodes[-len(scenarios) :]

    monkeypatch.setattr(grpo, "rollout", play)
    return episodes


def train(
    model, tokenizer, tasks, folder, on_step=lambda done, total: None, precision="fp32", **changes
):
    settings = {"steps": 1, "learning_rate": 0.01, "group_size": 4, "checkpoint_every": 1}
    return grpo.train_grpo(
        model, tokenizer, tasks, GrpoStage(**settings | changes),
        seed=0, compute=Compute(precision), max_new_tokens=3, checkpoints=folder, on_step=on_step,
    )  # fmt: skip


@pytest.mark.parametrize(
    ("family", "loss_type"), [("llama", "grpo"), ("gpt2", "grpo"), ("llama", "dapo")]
)
def test_a_step_has_the_gradient_worked_by_hand(
    tiny_model, tokenizer, closed, scripted_play, tmp_path, family, loss_type
):
    model, chat = tiny_model(family), ChatFormat(tokenizer)
    plain = deepcopy(model)
    _, (logged,) = train(model, tokenizer, closed, tmp_path, lora_rank=None, loss_type=loss_type)

    # Rewards 1, 0.2, 0.2, 0.2 in each group. The loss is the mean of advantage × mean surprise.
    for episode, advantage in zip(scripted_play, [1.5, -0.5, -0.5, -0.5] * 2, strict=True):
        system, *turns = episode.conversation.turns()
        prompt, (ids, by_agent) = chat.prompt(system), chat.episode(turns)
        logits = plain(torch.tensor([prompt + ids]), logits_to_keep=len(ids) + 1).logits[0, :-1]
        surprise = torch.nn.functional.cross_entropy(logits[by_agent], torch.tensor(ids)[by_agent])
        weight = sum(by_agent) / logged["agent_tokens"] if loss_type == "dapo" else 1
        (advantage * weight * surprise / 8).backward()
    norm = torch.nn.utils.get_total_norm([weight.grad for weight in plain.parameters()]).item()
    assert logged["grad_norm"] == pytest.approx(norm, rel=2e-3)
    assert (logged["reward"], logged["groups_without_signal"]) == pytest.approx((0.4, 0))


def test_groups_without_signal_cost_no_pass_and_leave_the_update_as_trls(
    tiny_model, tokenizer, closed, scripted_play, tmp_path, monkeypatch
):
    first_task = closed[-1].task
    monkeypatch.setattr(
        Reward, "__call__", lambda _, e: e.correct and e.scenario.task == first_task
    )

    def run(plain):
        scripted_play.clear()
        model, passes = tiny_model(), []
        model.lm_head.register_forward_hook(lambda *_: passes.append(1))
        if plain:
            forgo_prompt_sharing(model)
        model, curve = train(model, tokenizer, closed, tmp_path / str(plain), steps=3)
        assert [step["groups_without_signal"] for step in curve] == [0.5, 1, 1]
        return torch.cat([w.flatten() for n, w in model.named_parameters() if "_B" in n]), passes

    (ours, passes), (trls, _) = run(False), run(True)
    assert len(passes) == 1
    assert (ours - trls).norm() < 0.01 * trls.norm()


def test_the_logged_entropy_is_that_of_the_sampled_tokens(tiny_model, tokenizer, closed, tmp_path):
    def entropy(plain):
        model = tiny_model()
        if plain:
            forgo_prompt_sharing(model)
        return train(model, tokenizer, closed, tmp_path / str(plain))[1][0]["entropy"]

    assert entropy(False) == pytest.approx(entropy(True), rel=0.02)


def test_training_reads_the_ids_as_sampled_and_masks_the_results(tokenizer, closed, saying):
    chat, text = ChatFormat(tokenizer), "Call: teapot(x=1)"
    letters = tuple(token for letter in text for token in chat.encode(letter))
    agent = saying(Reply(text, tokens=letters), Reply("Ans", "cut_off", (7, 8)))
    ids, by_agent = chat.as_played(rollout(agent, closed[:1])[0].conversation)
    assert list(letters) != chat.encode(text)
    assert [i for i, own in zip(ids, by_agent, strict=True) if own] == [
        *letters,
        chat.end_of_turn,
        7,
        8,
    ]
    assert "unknown tool" in tokenizer.decode(ids)


@pytest.mark.parametrize("decoder", [SharedPromptDecoder, PlainDecoder])
def test_sampling_follows_the_models_distribution(tiny_model, decoder):
    model = tiny_model()
    chances = (model(torch.tensor([[5, 6, 7]])).logits[0, -1] / 0.3).softmax(-1).topk(3)
    drawn = [c.ids[0] for c in decoder(model, [2], 99, 0.3)([Turn((5, 6), None, [7])] * 600, 1)]
    shares = [drawn.count(token) / len(drawn) for token in chances.indices.tolist()]
    assert shares == pytest.approx(chances.values.tolist(), abs=0.06)
    assert 0.1 < chances.values[0] < 0.9


def test_rollouts_of_one_task_are_sampled_apart(tiny_model, tokenizer, closed):
    episodes = rollout(LocalAgent(tiny_model(), tokenizer, 3, temperature=1), closed[:1] * 4)
    assert len({episode.conversation.messages[-1].tokens for episode in episodes}) == 4


def test_a_stopped_run_goes_on_with_its_curriculum_its_focus_and_its_dice(
    tiny_model, tokenizer, closed, tmp_path, monkeypatch
):
    monkeypatch.setattr(Episode, "succeeded", True)
    monkeypatch.setattr(
        Reward, "__call__", lambda _, episode: episode.conversation.messages[-1].tokens[0] % 2
    )

    def run(folder, on_step=lambda done, total: None):
        return train(
            tiny_model(),
            tokenizer,
            closed,
            tmp_path / folder,
            on_step,
            steps=4,
            noise={"window": 1},
            focus=True,
        )[1]

    def stop(done, total):
        if done == 3:
            raise KeyboardInterrupt

    calm = run("calm")
    assert max(value for key, value in calm[1].items() if key.endswith("_level")) > 1
    with pytest.raises(KeyboardInterrupt):
        run("stopped", stop)
    assert run("stopped") == [pytest.approx(step, rel=1e-4) for step in calm]


def test_the_cipr_penalty_reaches_the_gradient(
    tiny_model, tokenizer, closed, scripted_play, tmp_path
):
    def norm(weight):
        scripted_play.clear()
        weights = {"relabel_weight": weight, "twin_weight": weight}
        _, (logged,) = train(
            tiny_model(),
            tokenizer,
            closed,
            tmp_path / str(weight),
            tasks_per_step=3,
            interfaces=weights,
        )
        return logged["grad_norm"]

    # A random model hardly ever opens a call, so its penalty is tiny.
    assert norm(1e7) != pytest.approx(norm(0), rel=0.01)


def test_it_samples_and_trains_in_bf16(tiny_model, tokenizer, closed, tmp_path):
    _, (logged,) = train(tiny_model(), tokenizer, closed, tmp_path, precision="bf16")
    assert (logged["agent_tokens"], logged["groups_without_signal"]) == (3, 1)
