import pytest

from avatar.memory.statements import candidates


@pytest.mark.parametrize(
    ("message", "found"),
    [
        (
            "Hello! My name is Sam and I have a cold.",
            [("My name is Sam", "preference"), ("I have a cold.", "passing")],
        ),
        ("By the way, I work as a nurse.", [("I work as a nurse.", "lasting")]),
        ("I have a fever, what should I do?", [("I have a fever", "passing")]),
        ("I'd love a curry tonight.", [("I'd love a curry tonight.", "passing")]),
        ("Please keep your answers short.", [("Please keep your answers short.", "preference")]),
        ("I spent ten years at sea.", [("I spent ten years at sea.", None)]),
        ("오늘 열이 나요.", [("오늘 열이 나요.", "passing")]),
        ("저는 녹차를 좋아해요.", [("저는 녹차를 좋아해요.", "preference")]),
        ("What is my dog called?", []),
        ("I see. I think you are wrong. Tell me more.", []),
        ("I have a question.", []),
        ("I love your hat.", []),
        ("If I have a cat and I live in Rome, guess.", []),
        ("Watson has a fever.", []),
    ],
)
def test_code_finds_statements_in_the_users_words(message, found):
    assert candidates(message) == found


def test_one_short_call_moves_feelings_facts_and_intention(open_chat, make_model):
    model = make_model(label="grief", kind_1="biography")
    chat = open_chat(model=model)
    chat.say("I spent ten years at sea. " + "The waves were high. " * 500)
    [prompt] = model.prompts
    assert len(prompt) < 800
    thoughts = chat.recall("And then?")
    assert (thoughts.feeling, thoughts.intention) == ("wistful", "comfort the visitor")
    assert [(each.text, each.emotion) for each in chat.memory.memories.current()] == [
        ("I spent ten years at sea.", "sadness")
    ]


def test_a_statement_about_the_user_cannot_be_taken_for_an_insult(open_chat, make_model):
    chat = open_chat(model=make_model(label="insult"))
    assert not chat.say("I spent ten years at sea.").reflection.deltas
    assert chat.say("You fool.").reflection.deltas["anger"]


def test_small_talk_is_not_kept(chat):
    assert not chat.say("I had no notion of that.").learned


def test_the_model_sees_a_correction_that_code_cannot(open_chat, make_model):
    chat = open_chat(model=make_model(kind_1="biography", answer_1="Yes"))
    chat.say("I work at the bank.")
    chat.say("I left the bank for a farm.")
    assert chat.facts() == ["I left the bank for a farm."]


def test_an_invented_summary_is_reported_and_replaced(open_chat, make_model, capsys):
    chat = open_chat(model=make_model(summary="The visitor talked about dragons and gold."))
    first = chat.conversation
    for number in range(20):
        chat.say(f"The wall has {number} stones.")
    assert (chat.conversation.parent, chat.conversation.soul) == (first.id, first.soul)
    assert chat.conversation.summary.startswith("The visitor said: The wall has")
    assert "not said" in capsys.readouterr().err
