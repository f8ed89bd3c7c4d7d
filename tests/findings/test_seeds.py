"""What the book says of the luck of training is true of the recorded seeds."""

SOLVABLE = "the solvable shifts"
REPEATED = "sft", "sft_reasoned", "grpo", "paft"


def spread(values):
    assert len(values) > 1
    return max(values) - min(values)


def test_the_large_picture_repeats(each_seed):
    for arm in REPEATED:
        assert spread(each_seed("accuracy", arm)) < 5
        assert spread(each_seed("accuracy", arm, SOLVABLE)) < 15
    for arm in ("grpo", "sft_reasoned"):
        assert min(each_seed("kept", arm, SOLVABLE)) > max(each_seed("kept", "sft", SOLVABLE)) + 15


def test_a_single_shift_does_not(each_seed):
    assert spread(each_seed("accuracy", "sft", "parameter_drift")) > 40
    assert spread(each_seed("accuracy", "grpo", "tool_failure")) > 40
    kept = each_seed("kept", "sft", "parameter_drift")
    assert min(kept) < 50 and max(kept) > 90
