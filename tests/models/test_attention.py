import pytest
import torch

from openagent_lib.models.attention import logits_at, merge_beginnings


@pytest.mark.usefixtures("either_layout")
def test_merged_texts_hold_each_beginning_once_and_give_the_plain_logits(tiny_model):
    texts = [[5, 6, 7, 8], [5, 6, 7, 8], [5, 6, 9], [5, 6], [5, 6, 7, 3, 4], [8, 6]]
    ids, layout, places = merge_beginnings(texts)
    assert ids == [5, 6, 7, 8, 3, 4, 9, 8, 6]
    model = tiny_model()
    for text, its_places in zip(texts, places, strict=True):
        plain = model(torch.tensor([text])).logits[0]
        merged = logits_at(model, ids, layout, its_places)
        torch.testing.assert_close(merged, plain, atol=1e-4, rtol=1e-4)
