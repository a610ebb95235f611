"""What becomes of the model's answer."""

import pytest
from standins.facts import REFLECTION, fact

import avatar
from avatar.memory.editing import erase_memory
from avatar.memory.facts import wishes

SMALL, CAPABLE = 3_400, 24_000
MARIA = "Hi, I'm Maria, a nurse from Bristol"
MINJI = "저는 서울에 사는 간호사 민지예요"


@pytest.fixture
def tell(open_chat, make_model):
    def told(message, *facts, budget=CAPABLE, **options):
        chat = open_chat(model=make_model(budget, facts=facts), capable=budget == CAPABLE, **options)
        chat.say(message)
        return chat

    return told


def test_one_short_call_moves_feelings_facts_and_intention(open_chat, make_model):
    model = make_model(label="grief")
    chat = open_chat(model=model)
    chat.say("I spent ten years at sea. " + "The waves were high. " * 500)
    [prompt] = model.prompts
    assert len(prompt) < 800
    thoughts = chat.recall("And then?")
    assert (thoughts.feeling, thoughts.intention) == ("wistful", "comfort the visitor")
    assert [(each.text, each.emotion) for each in chat.memory.memories.current()] == [
        ("I spent ten years at sea.", "sadness")
    ]


@pytest.mark.parametrize("budget", [SMALL, CAPABLE])
@pytest.mark.parametrize(
    ("message", "name", "job"),
    [(MARIA, ("I'm Maria.", "Maria"), "I'm a nurse."), (MINJI, ("저는 민지예요.", "민지"), "저는 간호사")],
)
def test_facts_are_filed_shared_and_erased_in_any_language(tell, budget, message, name, job):
    chat = tell(message, fact(name[0], "preference", name[1]), fact(job), budget=budget)
    assert chat.facts() == [name[0], job]
    assert chat.new().conversation.user_notes == f"- {name[0]}"
    erase_memory(chat.store, 1)
    assert not any(name[1].encode() in path.read_bytes() for path in chat.store.folder.rglob("*.*"))


@pytest.mark.parametrize("budget", [SMALL, CAPABLE])
def test_a_fact_that_the_user_did_not_tell_is_dropped(tell, budget):
    invented = [fact("I'm a vet."), fact("저는 부산에 살아요.", key="부산"), fact("?", key="?")]
    assert not tell(MARIA, *invented, budget=budget).facts()


def test_a_small_models_facts_must_suit_what_it_says_the_message_is_about(open_chat, make_model):
    facts = [fact("Irene Adler"), fact("Who is Irene?", "shorter")]
    for about, kept in {
        "story": [],
        "user": ["Irene Adler"],
        "replies": ["Irene Adler", "Who is Irene?"],
    }.items():
        chat = open_chat(user=about, model=make_model(SMALL, about=about, facts=facts))
        chat.say("Who is Irene Adler?")
        assert chat.facts() == kept


def test_pasted_text_is_not_the_users(tell):
    assert not tell("Why? ```I am a widow.```", fact("I am a widow.")).facts()


def test_only_what_was_shown_can_be_replaced_and_never_by_a_passing_fact(tell):
    tell("I live in Leeds.", fact("I live in Leeds."))
    tell("I am in Rome.", fact("I am in Rome.", "passing", replaces=1))
    chat = tell(
        "I keep bees.", fact("I keep bees.", replaces=7), fact("I live in Leeds.", key="bees", replaces=2)
    )
    assert chat.facts() == ["I live in Leeds.", "I am in Rome.", "I keep bees."]


def test_the_model_is_shown_no_fact_that_the_character_cannot_know(tell):
    tell("I love the wreck.", fact("I love the wreck.", "preference"), position=3)
    tell("I keep goats.", fact("I keep goats."), character="owen")
    tell("I love tea.", fact("I love tea.", "preference"), character="owen")
    assert tell("I love goats.").model.prompts == ["Known 1: I love tea.\nMessage: I love goats."]


def test_a_capable_model_gets_facts_that_share_no_word_with_the_message(tell):
    def embed(texts):
        raise AssertionError("Korean needs no embedding")

    tell(MINJI, fact("저는 간호사예요.", key="간호사"), embed=embed)
    for pet in ("개", "고양이", "거북이"):
        chat = tell(f"저는 {pet} 키워요", fact(f"저는 {pet} 키워요.", key=pet), embed=embed)
    assert "저는 간호사예요." in chat.new().recall("제 직업이 뭐죠?").facts


def test_a_wish_holds_for_every_character_until_the_next(tell, open_chat):
    def wish(**options):
        return open_chat(character="owen", **options).recall("Hello.").wish

    assert wish() is None
    tell("더 길게 말해 주세요", fact("더 길게 말해 주세요", "longer", "길게"))
    assert (wish(), wish(user="other"), wish(off=["memory"])) == ("longer", None, None)
    chat = tell("Sois bref.", fact("Sois bref.", "shorter"))
    assert (wish(), chat.new().conversation.user_notes) == ("shorter", "- Sois bref.")
    chat = tell("Talk as usual.", fact("Talk as usual.", "preference", replaces=1))
    assert wish() is None
    tell("Sois bref.", fact("Sois bref.", "shorter"))
    erase_memory(chat.store, wishes(chat.memory.memories)[0].id)
    assert wish() is None


def test_those_who_overhear_learn_with_no_call_of_their_own(sample, model_server):
    room = avatar.group(["Wren@2", "Wren@1"])
    room.say(f"{room.names[0]}, listen. My dog is called Pip.")
    room.say(f"{room.names[0]}, listen. Sorry, he is Moss, not Pip.")
    assert sum(REFLECTION in str(body) for body in model_server.bodies) == 2
    avatar.load("Wren", at=1, off=["reflection"]).reply("What is my dog called?")
    assert 'told you: "My dog is called Moss."' in model_server.prompts[-1]
    assert "Pip" not in model_server.prompts[-1]


def test_an_invented_summary_is_reported_and_replaced(open_chat, make_model, capsys):
    chat = open_chat(model=make_model(summary="The visitor talked about dragons and gold."))
    first = chat.conversation
    for number in range(20):
        chat.say(f"The wall has {number} stones.")
    assert (chat.conversation.parent, chat.conversation.soul) == (first.id, first.soul)
    assert chat.conversation.summary.startswith("The visitor said: The wall has")
    assert "not said" in capsys.readouterr().err
