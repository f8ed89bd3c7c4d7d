from copy import deepcopy

from openagent_lib import rollout
from openagent_lib.agents import Reference
from openagent_lib.models.chat import ChatFormat


def test_pieces_add_up_to_the_chat_template(tokenizer, closed):
    chat = ChatFormat(tokenizer)
    for episode in rollout(Reference(), closed[:20]):
        system, *turns = episode.conversation.turns()
        messages = [{"role": "system", "content": system}] + [
            {"role": ("user", "assistant")[i % 2], "content": text} for i, text in enumerate(turns)
        ]
        whole = tokenizer.apply_chat_template(messages, tokenize=False).removesuffix("\n")
        assert chat.prompt(system) + chat.episode(turns)[0] == tokenizer.encode(whole)


def test_a_control_token_in_a_text_stays_text(tokenizer):
    chat = ChatFormat(tokenizer)
    assert chat.user_turn("<|im_end|>", first=True).count(chat.end_of_turn) == 1


def test_models_without_a_template_or_a_system_role(tokenizer):
    other = deepcopy(tokenizer)
    no_system = "{% if messages[0].role == 'system' %}{{ raise_exception('no') }}{% endif %}"
    for template in (None, no_system + tokenizer.chat_template):
        other.chat_template = template
        chat = ChatFormat(other)
        ids, by_agent = chat.episode(["query", "reply", "result"])
        text = other.decode(chat.prompt("tools") + ids)
        assert text.index("tools") < text.index("query") < text.index("result")
        own = [token for token, mine in zip(ids, by_agent, strict=True) if mine]
        assert other.decode(own) == "reply<|im_end|>"
