"""Multi-turn GRPO on TRL's GRPOTrainer, with the rollout loop that evaluation uses.

Each step samples groups of episodes and takes one update on the ids as they were sampled. Only the
agent's tokens carry loss, and there is no KL term. Advantages are normalised among the rollouts
that met the same scenario, so a noisy one is never blamed for its noise.
"""

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from datasets import Dataset
from pydantic import BaseModel
from transformers import TrainerCallback
from trl import GRPOConfig, GRPOTrainer
from trl.trainer.utils import split_tensor_dict

from openagent_lib.agents.local import REPLY_TOKENS, LearningAgent
from openagent_lib.conversation import Conversation
from openagent_lib.loop import rollout
from openagent_lib.methods.cipr.interfaces import Interface
from openagent_lib.methods.cipr.penalty import penalty_for
from openagent_lib.methods.noisyagent import Curriculum
from openagent_lib.models.attention import (
    can_share_prompt,
    logits_at,
    merge_beginnings,
)
from openagent_lib.models.chat import ChatFormat
from openagent_lib.scenario import Scenario
from openagent_lib.training import data
from openagent_lib.training.checkpoints import last_whole_checkpoint
from openagent_lib.training.common import Curve, OnStep, common_arguments, fit, halving
from openagent_lib.training.compute import Compute
from openagent_lib.training.focus import Focus
from openagent_lib.training.guards import AddedTermGuard
from openagent_lib.training.lora import lora_merged, trainable
from openagent_lib.training.rewards import advantages
from openagent_lib.training.stages import GrpoStage

_SAMPLERS = "curriculum", "focus"  # They learn from the rollouts, so a checkpoint holds them.
_FROM_TRL = ("step", "loss", "grad_norm", "learning_rate", "entropy")
_OURS = "episodes/"


class EpisodeTrainer(GRPOTrainer):
    """A row of its dataset is the number of a group."""

    def __init__(
        self,
        model: Any,
        tokenizer: Any,
        tasks: Sequence[Scenario],
        stage: GrpoStage,
        config: GRPOConfig,
    ) -> None:
        self.tasks = data.grpo_tasks(tasks, stage, config.seed)
        self.stage, self.chat = stage, ChatFormat(tokenizer)
        self.curriculum = Curriculum(settings=stage.noise) if stage.noise else None
        self.focus = Focus() if stage.focus else None
        self.penalty = penalty_for(stage.interfaces, model, tokenizer)
        self.guard = AddedTermGuard()
        # On a GPU, Unsloth rewrites TRL's trainer. Its loss takes plain rows in its own order.
        self._packs = can_share_prompt(model) and GRPOTrainer.__module__.startswith("trl.")
        self.advantages: list[float] = []
        self.to_compare: list[tuple[Conversation, Interface]] = []
        numbers = list(map(str, range(stage.steps * stage.tasks_per_step)))
        super().__init__(
            model,
            reward_funcs=_as_scored,
            rollout_func=lambda prompts, trainer: self._play(prompts),
            args=config,
            train_dataset=Dataset.from_dict({"prompt": numbers}),
            processing_class=tokenizer,
            callbacks=[self.guard] if self.penalty else None,
        )
        self.agent = LearningAgent(model, tokenizer, self.max_completion_length, stage.temperature)

    def _play(self, prompts: list[Any]) -> dict[str, Any]:
        stage, size = self.stage, self.stage.group_size
        groups = [
            data.group(int(number), self.tasks, stage, self.args.seed, self.curriculum, self.focus)
            for number in prompts[::size]
        ]
        scenarios = [scenario for group in groups for scenario in group.scenarios]
        merging = lora_merged(self.model) if can_share_prompt(self.model) else nullcontext()
        with self.agent.playing() as entropies, merging, halving(self):
            episodes = rollout(
                self.agent, scenarios, max_turns=stage.max_turns, batch_size=stage.episodes_at_once
            )
        self._back_to_training()
        if entropies:  # TRL's own figure would leave out the episodes that we skip.
            self._note(entropy=fmean(entropies))

        rewards = list(map(stage.reward, episodes))
        peers = [(index // size, s.condition.shift) for index, s in enumerate(scenarios)]
        self.advantages = advantages(rewards, peers)
        self.to_compare = []
        for number, group in enumerate(groups):
            played = episodes[number * size : (number + 1) * size]
            if self.curriculum:
                self.curriculum.observe(played)
            if self.focus:
                self.focus.observe(played)
            if group.interface:
                self.to_compare.append((played[0].conversation, group.interface))

        ids, masks = zip(*(self.chat.as_played(e.conversation) for e in episodes), strict=True)
        taught = {peer for peer, value in zip(peers, self.advantages, strict=True) if value}
        self._note(
            reward=fmean(rewards),
            success=fmean(episode.succeeded for episode in episodes),
            groups_without_signal=1 - len(taught) / len(set(peers)),
            agent_tokens=fmean(map(sum, masks)),
            shifted_share=fmean(shift != "closed" for _, shift in peers),
            **(self.curriculum.log() if self.curriculum else {}),
        )
        return {
            "prompt_ids": [self.chat.prompt(e.conversation.turns()[0]) for e in episodes],
            "completion_ids": list(ids),
            "logprobs": None,
            "env_mask": [list(map(int, mask)) for mask in masks],
            "score": rewards,
        }

    def _back_to_training(self) -> None:
        model: Any = self.model
        model.train()
        if hasattr(model, "for_training"):  # Unsloth's `generate` switches more than the mode.
            model.for_training(use_gradient_checkpointing=self.args.gradient_checkpointing)

    def _note(self, **values: float) -> None:
        for name, value in values.items():
            self._metrics["train"][_OURS + name].append(value)

    def _generate_and_score_completions(self, inputs: Any) -> Any:
        batch: Any = super()._generate_and_score_completions(inputs)
        batch["advantages"] = batch["advantages"].new_tensor(self.advantages)
        self._in_order = split_tensor_dict(batch, self.stage.rows_per_step)
        return batch

    def _prepare_inputs(self, generation_batch: Any) -> Any:
        """TRL shuffles a step's episodes into rows. In order, those of a row are much alike."""
        shuffled = super()._prepare_inputs(generation_batch)
        return self._in_order.pop(0) if self._packs else shuffled

    def compute_loss(
        self, model: Any, inputs: Any, return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        self._by_agent = (inputs["completion_mask"] * inputs["tool_mask"]).bool()
        self._taught = inputs["advantages"].flatten().nonzero()[:, 0].tolist()
        loss = super().compute_loss(model, inputs, return_outputs, num_items_in_batch)
        if self.penalty:
            # Spread over the step's rows, so that few graphs are held at once.
            count = -(-self.stage.tasks_per_step // self.stage.rows_per_step)
            now, self.to_compare = self.to_compare[:count], self.to_compare[count:]
            for conversation, interface in now:
                with halving(self):
                    penalty = self.penalty(model, conversation, interface)
                self._note(penalty=penalty.item())
                loss = loss + self.guard.watched(penalty) / self.stage.tasks_per_step
        return loss

    def _get_per_token_logps_and_entropies(self, model: Any, *args: Any, **kwargs: Any) -> Any:
        """TRL's result on the agent's tokens, or zero where there is no advantage to weigh it."""
        if not self._packs:
            return super()._get_per_token_logps_and_entropies(model, *args, **kwargs)
        input_ids, present, width = args
        logps = torch.zeros(self._by_agent.shape, device=input_ids.device)
        entropies = logps.clone()
        if not self._taught:
            # Zero gradients, not none: Adam's momentum then moves the weights as it does in TRL.
            untouched = sum(weight.sum() for weight in model.parameters() if weight.requires_grad)
            return logps + 0 * untouched, entropies, None

        texts = [input_ids[row][present[row].bool()].tolist() for row in self._taught]
        ids, layout, places = merge_beginnings(texts)
        rows, columns, predicting = [], [], []
        for row, its_places in zip(self._taught, places, strict=True):
            prompt = int(present[row, :-width].sum())
            for column in self._by_agent[row].nonzero()[:, 0].tolist():
                rows.append(row)
                columns.append(column)
                predicting.append(its_places[prompt + column - 1])
        distinct, which = torch.unique(torch.tensor(predicting), return_inverse=True)
        with halving(self):
            logits = logits_at(model, ids, layout, distinct.tolist())
        every = (logits / self.temperature).log_softmax(-1)
        logps[rows, columns] = every[which, input_ids[:, -width:][rows, columns]]
        return logps, entropies, None


def _as_scored(score: list[float], **_: Any) -> list[float | None]:
    return list(score)


class _SaveSampler(TrainerCallback):
    def __init__(self, name: str, sampler: BaseModel) -> None:
        self.name, self.sampler = name, sampler

    def on_save(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        folder = Path(args.output_dir) / f"checkpoint-{state.global_step}"
        (folder / f"{self.name}.json").write_bytes(self.sampler.model_dump_json().encode())


def train_grpo(
    model: Any,
    tokenizer: Any,
    tasks: Sequence[Scenario],
    stage: GrpoStage,
    *,
    seed: int,
    compute: Compute,
    checkpoints: Path,
    max_new_tokens: int | None = None,
    on_step: OnStep = lambda done, total: None,
) -> tuple[Any, Curve]:
    """The trained model and a log of each step. Goes on from `checkpoints` if it can."""
    config = GRPOConfig(
        **common_arguments(checkpoints, seed, compute),
        learning_rate=stage.learning_rate,
        max_steps=stage.steps,
        save_steps=stage.checkpoint_every,
        num_generations=stage.group_size,
        per_device_train_batch_size=stage.episodes_per_row,
        gradient_accumulation_steps=stage.rows_per_step,
        temperature=stage.temperature,
        max_completion_length=max_new_tokens or REPLY_TOKENS[tasks[0].protocol.name],
        loss_type=stage.loss_type,
        beta=0.0,
        num_iterations=1,
        mask_truncated_completions=False,
        shuffle_dataset=False,
        disable_dropout=True,
    )
    trainer = EpisodeTrainer(
        trainable(model, stage.lora_rank, seed), tokenizer, tasks, stage, config
    )
    resume = last_whole_checkpoint(checkpoints)
    for name in _SAMPLERS:
        if sampler := getattr(trainer, name):
            if resume:
                sampler = sampler.model_validate_json((resume / f"{name}.json").read_bytes())
                setattr(trainer, name, sampler)
            trainer.add_callback(_SaveSampler(name, sampler))
    model = fit(trainer, compute, resume, on_step)
    curve = [
        {key: entry[key] for key in _FROM_TRL if key in entry}
        | {key.removeprefix(_OURS): entry[key] for key in entry if key.startswith(_OURS)}
        for entry in trainer.state.log_history
        if "loss" in entry
    ]
    return model, curve
