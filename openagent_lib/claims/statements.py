"""Each claim, as comparisons that must all be true. The wordings and the thresholds are ours.

C is OpenAgent, K is CIPR and N is NoisyAgent.
"""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

from openagent_lib.claims.evidence import Comparison, Evidence, Quantity


class Claim(NamedTuple):
    """`reported` is the paper's figure, where its tables cannot be put through the `test`.

    `changed` says how the test has changed since its first result. A claim about what an agent does
    of its own accord names, as `untaught`, the kinds of shift that no warm start may have shown it.
    """

    statement: str
    test: Callable[[Evidence], list[Comparison]]
    reported: str = ""
    changed: str = ""
    untaught: tuple[str, ...] = ()


_BOTH = "sft", "grpo"
_NAMES = "synonym_rewriting", "noise_injection", "semantic_trap", "identity_erasure"
_UNGUIDED = "null_return", "error_return"
_GUIDED = "tool_redirection", "value_redirection"
_TABLE_1 = "semantic_trap", "tool_redirection", "logic_inversion"
_HELD_OUT, _NOISY = "the perturbations", "the noises"


def _within(margin: float, *quantities: Quantity) -> list[Comparison]:
    return [side for quantity in quantities for side in (quantity > -margin, quantity < margin)]


def _both_lose(e: Evidence, percent: float, *shifts: str) -> list[Comparison]:
    return [e("Δ", arm, shift) < -percent for shift, arm in product(shifts, _BOTH)]


def _grpo_loses_less(e: Evidence, *shifts: str) -> list[Comparison]:
    return [e("Δ", "grpo", shift) > e("Δ", "sft", shift) for shift in shifts]


def _training_makes_it_worse(e: Evidence, *shifts: str) -> list[Comparison]:
    return [
        e("Δ", arm, shift) < e("Δ", arm, shift, e.earlier(arm)[0])
        for shift, arm in product(shifts, _BOTH)
    ]


def _closed_accuracy_rises(e: Evidence, arm: str) -> list[Comparison]:
    early = e("accuracy", arm, step=e.earlier(arm)[0])
    return [early > e("accuracy", "base"), e("accuracy", arm) > early]


def _paft_wins_table_1(e: Evidence, over: str, step: int | None = None) -> list[Comparison]:
    return [
        *(e("Δ", "paft", shift, step) > e("Δ", over, shift, step) for shift in _TABLE_1),
        e("refusals", "paft", "fatal_error", step) > e("refusals", over, "fatal_error", step),
    ]


def _paft_wins_throughout(e: Evidence) -> list[Comparison]:
    steps: list[int | None] = [*e.earlier("paft", "sft"), None]
    return [
        *(part for step in steps for part in _paft_wins_table_1(e, "sft", step)),
        *(e("refusals", "paft", "fatal_error", step) > 95 for step in steps),
    ]


def _each_part_has_its_tier(e: Evidence) -> list[Comparison]:
    best = dict(zip(_TABLE_1, ("paft_srp", "paft_efp", "paft_srp"), strict=True))
    return [
        *(
            e("Δ", best[shift], shift) > e("Δ", part, shift)
            for shift, part in product(best, ("paft_efp", "paft_sbp", "paft_srp"))
            if part != best[shift]
        ),
        e("refusals", "paft_sbp", "fatal_error") > 90,
        # Each part falls short of the whole on something that another part teaches.
        e("Δ", "paft", "semantic_trap") > e("Δ", "paft_sbp", "semantic_trap"),
        e("refusals", "paft", "fatal_error") > e("refusals", "paft_efp", "fatal_error"),
        e("refusals", "paft", "fatal_error") > e("refusals", "paft_srp", "fatal_error"),
    ]


def _cipr_wins(e: Evidence, method: str) -> list[Comparison]:
    cipr = e("accuracy", f"{method}_cipr", _HELD_OUT)
    return [cipr > e("accuracy", other, _HELD_OUT) for other in (method, f"{method}_dr")]


def _noisy_lead(e: Evidence, shift: str, step: int | None = None) -> Quantity:
    return e("accuracy", "grpo_noisy", shift, step) - e("accuracy", "grpo", shift, step)


CLAIMS = {
    "C1": Claim(
        "Closed accuracy rises along SFT and along GRPO.",
        lambda e: [part for arm in _BOTH for part in _closed_accuracy_rises(e, arm)],
    ),
    "C2": Claim(
        "A new call syntax or result format is harmless.",
        lambda e: _within(
            3, *(e("Δ", arm, s) for s, arm in product(("schema_change", "format_shift"), _BOTH))
        ),
    ),
    "C3": Claim(
        "Blurred and padded queries hurt both methods.",
        lambda e: _both_lose(e, 3, "instruction_blurring", "information_redundancy"),
    ),
    "C4": Claim(
        "GRPO loses less than SFT when a tool's name changes.",
        lambda e: _grpo_loses_less(e, *_NAMES),
    ),
    "C5": Claim(
        "SFT calls the wrong tool more often.",
        lambda e: [
            e("old-tool calls", "sft", "semantic_trap")
            > e("old-tool calls", "grpo", "semantic_trap"),
            e("TER", "sft", "identity_erasure") > e("TER", "grpo", "identity_erasure"),
        ],
    ),
    "C6": Claim(
        "More training makes a changed name cost more.",
        lambda e: _training_makes_it_worse(e, *_NAMES),
    ),
    "C7": Claim(
        "A failure without advice hurts both methods badly.",
        lambda e: _both_lose(e, 15, *_UNGUIDED),
    ),
    "C8": Claim(
        "More training makes such a failure cost more.",
        lambda e: _training_makes_it_worse(e, *_UNGUIDED),
    ),
    "C9": Claim(
        "GRPO follows an error's advice, and SFT does not.",
        lambda e: [
            *_grpo_loses_less(e, *_GUIDED),
            *(e("AES", "grpo", shift) > 0.8 for shift in _GUIDED),
            *(e("AES", "sft", shift) < 0.35 for shift in _GUIDED),
        ],
    ),
    "C10": Claim(
        "GRPO loses less when a rule changes.", lambda e: _grpo_loses_less(e, "rule_change")
    ),
    "C11": Claim(
        "GRPO takes more shortcuts, and shortens its chains more.",
        lambda e: [
            e("new-tool calls", "grpo", "trace_simplification")
            > e("new-tool calls", "sft", "trace_simplification"),
            e("change in calls", "grpo", "trace_simplification")
            < e("change in calls", "sft", "trace_simplification"),
        ],
    ),
    "C12": Claim(
        "Reversing the tool graph breaks both methods.",
        lambda e: _both_lose(e, 30, "logic_inversion"),
    ),
    "C13": Claim(
        "GRPO carries over better to a new domain.",
        lambda e: [
            *_grpo_loses_less(e, "domain_shift"),
            e("TER", "grpo", "domain_shift") < e("TER", "sft", "domain_shift"),
        ],
    ),
    "C14": Claim(
        "Both methods seldom refuse an unsolvable task, and SFT less often than base.",
        lambda e: [
            *(
                e("refusals", arm, shift) < 50
                for shift, arm in product(("fatal_error", "missing_condition"), _BOTH)
            ),
            e("refusals", "sft", "fatal_error") < e("refusals", "base", "fatal_error"),
        ],
        changed="It is no longer tested where the warm start has taught refusing.",
        untaught=("fatal_error", "missing_condition"),
    ),
    "C15": Claim(
        "When it goes on past a fatal error, GRPO admits the error more often.",
        lambda e: [e("admissions", "grpo", "fatal_error") > e("admissions", "sft", "fatal_error")],
        "case studies only",
        "Only an answer counts as going on. A reply that was cut off used to count too.",
    ),
    "C16": Claim(
        "PAFT beats SFT on all of Table 1 at every checkpoint, and nearly always refuses rightly.",
        _paft_wins_throughout,
    ),
    "C17": Claim(
        "Early in training, PAFT does better shifted than closed.",
        lambda e: [e("Δ", "paft", shift, e.earlier("paft")[0]) > 0 for shift in _TABLE_1],
    ),
    "C18": Claim(
        "α = 0.3 beats 0.2 and 0.4 on all of Table 1.",
        lambda e: _paft_wins_table_1(e, "paft_a20") + _paft_wins_table_1(e, "paft_a40"),
    ),
    "C19": Claim(
        "Each part of PAFT is best at its own tier, and none matches the whole.",
        _each_part_has_its_tier,
    ),
    "C20": Claim(
        "C4, C7, C9 and C14 also hold with a live map service.",
        lambda e: [Quantity.lacking("Δ[live service]", "needs a live map service") < 0],
        "SFT refuses 3.4% after a fatal error, RL 26.4% and base 24.3%",
    ),
    "K1": Claim(
        "Changes that keep a task's meaning hurt a post-trained agent.",
        lambda e: [e("change", arm, _HELD_OUT) < 0 for arm in _BOTH],
        "a drop of nearly 25%",
    ),
    "K2": Claim(
        "Randomised interfaces alone leave a gap.",
        lambda e: [e("change", f"{arm}_dr", _HELD_OUT) < 0 for arm in _BOTH],
        "no figure in our sources",
    ),
    "K3": Claim(
        "On held-out changes CIPR beats plain GRPO, and GRPO on randomised interfaces.",
        lambda e: _cipr_wins(e, "grpo"),
        "+10.5 points over its baseline",
    ),
    "K4": Claim(
        "CIPR leaves closed accuracy as it is.",
        lambda e: _within(2, e("accuracy", "grpo_cipr") - e("accuracy", "grpo")),
        "no figure in our sources",
    ),
    "K5": Claim(
        "K3 is true of SFT as well as of GRPO.",
        lambda e: _cipr_wins(e, "sft") + _cipr_wins(e, "grpo"),
        "no figure in our sources",
    ),
    "N1": Claim(
        "Training with noise beats clean training on noisy tests.",
        lambda e: [_noisy_lead(e, _NOISY) > 0],
        "+3.8 points at 8B, +4.7 at 32B",
    ),
    "N2": Claim(
        "It does better on clean tests too.",
        lambda e: [_noisy_lead(e, "closed") > 0],
        "+1.3 points at 8B, +1.8 at 32B",
    ),
    "N3": Claim(
        "It gains more on noisy tests than on clean ones.",
        lambda e: [_noisy_lead(e, _NOISY) > _noisy_lead(e, "closed")],
        "the figures of N1 and N2",
    ),
    "N4": Claim(
        "Noise in every rollout is worse than a mix, and worse than none.",
        lambda e: [
            e("accuracy", "grpo_noisy_all", _NOISY) < e("accuracy", arm, _NOISY)
            for arm in ("grpo_noisy", "grpo")
        ],
        "13.25 against 21.5 and 16",
    ),
    "N5": Claim(
        "The schedule beats a fixed share of noise.",
        lambda e: [e("accuracy", "grpo_noisy", _NOISY) > e("accuracy", "grpo_noisy_flat", _NOISY)],
        "21.5 against 20",
    ),
    "N6": Claim(
        "The lead on noisy tests grows along training.",
        lambda e: [
            _noisy_lead(e, _NOISY) > _noisy_lead(e, _NOISY, e.earlier("grpo_noisy", "grpo")[0])
        ],
        "a plot only",
    ),
    "N7": Claim(
        "Under noise it makes fewer calls, and writes more than base.",
        lambda e: [
            *(e("calls", "grpo_noisy", _NOISY) < e("calls", a, _NOISY) for a in ("grpo", "base")),
            e("characters", "grpo_noisy", _NOISY) > e("characters", "base", _NOISY),
        ],
        "11.4 calls against 13.7 and 13.9; 4,248 tokens against 2,014",
    ),
}

# Table 1 and the appendix disagree, so a claim is tried on the one that it was made from.
ON_TABLE_1 = {"C14", "C16", "C17", "C18", "C19"}
