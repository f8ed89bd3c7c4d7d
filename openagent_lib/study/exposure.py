"""Which kinds of shift a run met before its test. Its test wordings are always new to it."""

from collections.abc import Iterable, Sequence

from openagent_lib.models.cards import Support, read_card
from openagent_lib.shifts.noisyagent import NOISES
from openagent_lib.shifts.registry import ALL_SHIFTS, own_shifts
from openagent_lib.study.arms import Arm

# As an event within an episode, or as a way in which one world differs from the next.
_IN_PRACTICE = (
    "schema_change parameter_drift synonym_rewriting noise_injection identity_erasure "
    "backup_control null_return error_return tool_redirection value_redirection rule_change "
    "logic_inversion missing_condition fatal_error domain_shift uninformative_names user_ambiguous "
    "supplied_condition fatal_beside_backup"
).split()
_IN_PAFT = {
    "efp": ("tool_redirection", "value_redirection"),
    "sbp": ("fatal_error",),
    "srp": ("synonym_rewriting", "noise_injection"),
}
# Twins are listed spares, and some say that they are slow.
_IN_INTERFACES = (
    "identity_erasure parameter_drift uninformative_names backup_control "
    "latency_decoy_tag latency_decoy_prose latency_decoy_abbreviated"
).split()
_IN_NOISE = ("information_redundancy", *(noise.id for noise in NOISES))
_IN_WAFT = {
    "rules": "rule_change trace_simplification logic_inversion domain_shift",
    "interface": "schema_change parameter_drift synonym_rewriting noise_injection semantic_trap "
    "identity_erasure uninformative_names redundant_tool",
    "queries": "instruction_blurring information_redundancy missing_condition supplied_condition "
    "user_ambiguous user_redundant",
    "feedback": "backup_control format_shift null_return error_return tool_redirection "
    "value_redirection fatal_error fatal_beside_backup passing_error tool_failure",
    "slips": "own_slip",
}


def kinds_seen(
    shifts: Iterable[str], arms: Sequence[Arm], warm_start: Support | None
) -> dict[str, str]:
    """Each in "training", the "warm start", "never", or "unknown" after a reader's own data.

    `arms` are the run's own, and any whose weights it starts from.
    """
    trained = {kind for arm in arms for kind in _trained_on(arm)}
    has_own_steps = any(s.scenario_steps for arm in arms for s in arm.stages) or any(
        arm.sft and arm.sft.conversation_steps for arm in arms
    )
    is_foreign = warm_start and not _trained_in_practice_worlds(warm_start)

    def seen(kind: str) -> str:
        if kind in trained:
            return "training"
        if has_own_steps or is_foreign:
            return "unknown"
        return "warm start" if warm_start and kind in _IN_PRACTICE else "never"

    return {shift: seen(shift.split("+")[0]) for shift in shifts if shift != "closed"}


def _trained_in_practice_worlds(warm_start: Support) -> bool:
    """Only `openagent warm-start` puts a recipe on a card."""
    card = read_card(warm_start.folder())
    return card is not None and "recipe" in card.training


def _trained_on(arm: Arm) -> set[str]:
    kinds: set[str] = set()
    if arm.sft and arm.sft.paft and arm.sft.paft.alpha:
        kinds.update(kind for part in arm.sft.paft.parts for kind in _IN_PAFT[part])
    if arm.sft and (waft := arm.sft.waft):
        kinds.update(*(v.split() for family, v in _IN_WAFT.items() if family not in waft.without))
    if any(stage.interfaces for stage in arm.stages):
        kinds.update(_IN_INTERFACES)
    if arm.grpo and arm.grpo.noise:
        kinds.update(_IN_NOISE)
    if arm.grpo and arm.grpo.mix and arm.grpo.mix.share:
        known = ALL_SHIFTS | own_shifts(arm.grpo.mix.shifts)
        kinds.update(known[name].id for name in arm.grpo.mix.shifts)
    return kinds
