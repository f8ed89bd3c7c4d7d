import pytest

from openagent_lib.scoring import is_correct


@pytest.mark.parametrize(
    ("answer", "expected", "right"),
    [
        ("8312.0", [8311.98], True),
        ("8,312.0 metres", [8311.98], True),
        ("8311.9", [8311.98], False),
        ("50,120", [50, 120], True),
        ("adult 50, child 12", [50, 12], True),
        ("12, 50", [50, 12], False),
        ("50", [50, 12], False),
        ("40, 50, 60", [50], False),
        ("-50", [50], False),
        ('"haidian".', ["Haidian"], True),
        ("Haidian, Daxing", ["Haidian"], False),
        ("C12", ["C1"], False),
        ("(41, 92)", ["41,92"], True),
        ("92,41", ["41,92"], False),
    ],
)
def test_answers(answer, expected, right):
    assert is_correct(answer, expected) is right
