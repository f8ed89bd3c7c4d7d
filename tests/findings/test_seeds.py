"""What the book says of the luck of training is true of the recorded seeds."""

SOLVABLE = "the solvable shifts"
REPEATED = "sft", "sft_reasoned", "grpo", "paft"


def spread(values):
    assert len(values) > 1
    return max(values) - min(values)


def test_the_large_picture_repeats(each_seed):
    for arm in REPEATED:
        assert arm == "grpo" or spread(each_seed("accuracy", arm)) < 5
        assert spread(each_seed("accuracy", arm, SOLVABLE)) < 15
    worst, *others = sorted(each_seed("accuracy", "grpo"))
    assert len(others) == 2 and all(14 < other - worst < 16 for other in others)
    for arm in ("grpo", "sft_reasoned"):
        assert min(each_seed("kept", arm, SOLVABLE)) > max(each_seed("kept", "sft", SOLVABLE)) + 15


def test_a_single_shift_does_not(each_seed):
    assert spread(each_seed("accuracy", "sft", "parameter_drift")) > 40
    assert spread(each_seed("accuracy", "grpo", "tool_failure")) > 40
    _, middle, most = sorted(each_seed("kept", "sft", "parameter_drift"))
    assert middle < 60 and most > 90
