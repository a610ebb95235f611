import numpy as np
import pytest
from standins.facts import fact

from avatar.memory import user_memory
from avatar.memory.editing import edit_memory, erase_memory, erase_turn
from avatar.schemas.errors import AvatarError

DOG = "What is my dog called?"


def fill(chat, turns):
    for number in range(turns):
        chat.say(f"How is the weather on hill {number}?", "Wet.")


def on_disk(store):
    return b"".join(path.read_bytes() for path in store.folder.rglob("*") if path.is_file()).lower()


def test_a_correction_replaces_the_old_fact(chat):
    chat.say("My dog is called Pip.", "Pip is a fine name.")
    chat.say("Does rain harm a dog?", "Keep Pip indoors.")
    chat.new().say("Sorry, he is Moss, not Pip.", "Moss, then, and not Pip.")
    prompt = chat.new().prompt(DOG)
    assert "Moss" in prompt
    assert "Pip" not in prompt
    assert chat.facts() == ["My dog is called Moss."]


@pytest.mark.parametrize(("broken", "fault"), [(True, "The line is down"), (False, "no valid JSON")])
def test_a_failure_of_the_model_is_reported_and_the_turn_is_still_recalled(
    open_chat, make_model, broken, fault
):
    chat = open_chat(model=make_model(label="peckish"))
    chat.model.broken = broken
    assert fault in chat.say("My dog is called Pip.").failures[0]
    assert "Pip" in chat.new().prompt(DOG)


def test_a_correction_in_korean(chat):
    chat.say("내 강아지 이름은 초코야.")
    chat.new().say("미안, 초코가 아니라 보리야.")
    prompt = chat.new().prompt("내 강아지 이름이 뭐야?")
    assert "보리" in prompt
    assert "초코" not in prompt


def test_a_corrected_fact_leaves_the_summary(open_chat, make_model):
    chat = open_chat(model=make_model(20_000, summary="The visitor has a dog, Pip. It rains on the hills."))
    chat.say("My dog is called Pip.")
    fill(chat, 19)
    assert "Pip" in chat.recall(DOG).summary
    chat.say("Sorry, he is Moss, not Pip.")
    assert chat.recall(DOG).summary == "It rains on the hills."
    assert "Pip" not in chat.prompt(DOG)


def test_a_passing_fact_expires_everywhere(open_chat, make_model, clock):
    chat = open_chat(model=make_model(20_000, summary="It rains."))
    chat.say("I keep bees. I have a fever.", "Rest, and get well.")
    chat.say("What should I read?", "With that fever, nothing heavy.")
    clock.advance(days=2, hours=23)
    assert "I have a fever." in chat.recall("Am I ill with a fever?").facts
    fill(chat, 18)
    assert "fever" not in chat.model.prompts[-1]  # the request for a summary
    clock.advance(hours=2)
    for each in (chat.prompt("Should I read about my fever?"), chat.new().prompt("Is my fever well? Bees?")):
        assert "fever" not in each
        assert "get well" not in each
    assert chat.facts() == ["I keep bees."]


def test_an_expired_fact_may_be_told_again(chat, clock):
    chat.say("I have a fever.")
    clock.advance(days=30)
    chat.say("I have a fever.")
    assert (
        [turn.user_text for turn in chat.memory.history(chat.conversation)]
        == chat.facts()
        == ["I have a fever."]
    )


def test_expiry_is_a_setting_and_a_pin_stops_it(open_chat, clock, monkeypatch):
    monkeypatch.setenv("AVATAR_PASSING_DAYS", "0.5")
    chat = open_chat()
    chat.say("I am dining out tonight.")
    chat.memory.memories.pin(chat.say("I have a headache.").learned[0].id)
    clock.advance(hours=13)
    assert chat.new().recall("Good morning.").facts == ["I have a headache."]


def test_turn_3_is_recalled_at_turn_200(chat):
    fill(chat, 2)
    chat.say("The boathouse key lies under the blue pot.")
    fill(chat, 197)
    assert len(chat.memory.history(chat.conversation)) == 20
    thoughts = chat.recall("Where is the key to the boathouse?")
    assert "under the blue pot" in thoughts.episodes[0].user_text
    assert thoughts.episodes[0].emotion
    assert len(thoughts.text()) < 1200
    assert "ago" not in thoughts.text()


def test_recall_by_keyword_in_korean(chat):
    chat.say("열쇠는 파란 화분 밑에 있어요.")
    chat.say("날씨가 흐리네요.")
    assert [each.user_text for each in chat.new().recall("열쇠가 어디 있지?").episodes] == [
        "열쇠는 파란 화분 밑에 있어요."
    ]


def test_recall_by_meaning(open_chat):
    def embed(texts):
        return np.array([[1.0, 0] if "oat" in text or "vessel" in text else [0, 1.0] for text in texts])

    chat = open_chat(2, embed=embed)
    chat.say("The boat leaks.")
    chat.say("The soup is cold.")
    assert [each.user_text for each in chat.new().recall("And the vessel?").episodes] == ["The boat leaks."]
    assert not open_chat(2).recall("And the vessel?").episodes
    assert not open_chat(1, embed=embed).recall("And the vessel?").episodes


def test_last_time_recalls_the_latest_turns(chat):
    chat.say("The boat leaks.")
    assert "The boat leaks." in chat.new().prompt("What did we talk about last time?", lately=True)
    assert "boat" not in chat.prompt("Is it raining?")


@pytest.mark.parametrize(
    "message", ['" OR * NEAR(', "'; DROP TABLE turns; --", "{{ 7 * 7 }}", "\ud800", "", "\0"]
)
def test_messages_stay_text(chat, message):
    chat.say(f"I love {message} pears")
    assert "pears" in chat.new().prompt(f"{message} pears?")
    assert "49" not in chat.prompt(message)


def test_users_and_characters_share_no_memories(open_chat):
    open_chat(user="민수").say("My dog is called Pip. I love opera.")
    assert "Pip" in open_chat(user="민수").new().prompt(DOG)
    assert "Pip" not in open_chat(user="민수", character="owen").prompt(DOG)
    other = open_chat(user="지수").prompt("My dog? Opera?")
    assert "Pip" not in other
    assert "opera" not in other


def test_a_later_memory_is_hidden_earlier(open_chat):
    open_chat(2).say("I love how the ferry sank. The pilot drowned.")
    for character in ("wren", "owen"):
        early = open_chat(1, character=character).prompt("The ferry? The pilot, last time?", lately=True)
        assert "ferry" not in early
        assert "pilot" not in early
        assert "acquaintance" not in early
    assert "pilot drowned" in open_chat(3).prompt("The pilot?")


def test_memories_and_feelings_follow_a_merge(open_chat):
    before = open_chat(character="mrs-hale")
    before.say("My dog is called Pip.")
    after = open_chat(former=("mrs-hale",))
    assert after.conversation.id == before.conversation.id
    assert after.facts() == ["My dog is called Pip."]
    assert after.memory.mood.levels() == before.memory.mood.levels() != before.memory.mood.baseline


def test_a_worry_is_voiced_once(chat, clock):
    assert "worry" not in chat.recall("I have chest pain.").text()
    chat.say("I have chest pain.")
    assert "Do not repeat it" in chat.recall("My chest pain is still there.").text()
    clock.advance(days=4)
    assert "worry" not in chat.recall("Hello.").text()


def test_the_bond_develops(open_chat, make_model, clock):
    kind, rude = (
        open_chat(user="kind", model=make_model(label="praise")),
        open_chat(user="rude", model=make_model(label="insult")),
    )
    assert kind.recall("Hello.").bond == ""
    for _ in range(5):
        fill(kind, 3)
        fill(rude, 1)
        clock.advance(days=1)
    assert kind.recall("Hello.").bond == "someone you know well, and you are very fond of them"
    assert rude.recall("Hello.").bond.endswith("you dislike them")


@pytest.mark.parametrize(
    "message",
    [
        "My password is hunter2.",
        "I always use one password. It is hunter2.",
        "My card is 4111 1111 1111 1111.",
        "I love my key sk-hunter2hunter2.",
        "내 비밀번호는 hunter2야.",
    ],
)
def test_secrets_are_not_remembered(open_chat, make_model, message):
    chat = open_chat(model=make_model(20_000, facts=[fact(message)]))
    chat.say(message, "You said hunter2 4111.")
    prompt = chat.new().prompt(f"Last time? {message}", lately=True)
    assert not chat.facts()
    assert "hunter2" not in prompt
    assert "4111" not in prompt


def test_an_edit_replaces_the_wording_everywhere(chat):
    number = chat.say("My favourite drink is tea.", "Tea it is.").learned[0].id
    assert edit_memory(chat.store, number, "My favourite drink is cocoa.").id == number
    prompt = chat.new().prompt("Tea, or which drink?")
    assert "cocoa" in chat.conversation.user_notes
    assert "tea" not in prompt.lower()
    with pytest.raises(AvatarError, match="password"):
        edit_memory(chat.store, number, "My password is hunter2.")


def test_an_erased_fact_leaves_no_byte_behind(open_chat, make_model):
    chat = open_chat(
        model=make_model(20_000, summary="The visitor is Quillon. The weather is asked of hills.")
    )
    chat.say("My name is Zebedee. I keep bees.", "Welcome, Zebedee.")
    number = chat.new().say("Sorry, it is Quillon, not Zebedee.").learned[0].id
    chat.say("I love chess.", "A good game, Quillon. Shall we play?")
    fill(chat.new(), 20)
    assert b"quillon" in on_disk(chat.store)
    assert erase_memory(chat.store, number) == 3
    assert b"quillon" not in on_disk(chat.store)
    assert b"zebede" not in on_disk(chat.store)
    assert chat.facts() == ["I keep bees.", "I love chess."]
    assert chat.recall("Hello").summary == "The weather is asked of hills."
    assert "Shall we play?" in [turn.reply for turn in chat.store.turns(2)]


def test_an_erased_turn_takes_its_facts_along(chat):
    turn = chat.say("The jewels lie in the zither. I live in Quarndon.").learned[0].turn
    chat.new().say("Where are the jewels?")
    erase_turn(chat.store, turn)
    assert b"zither" not in on_disk(chat.store)
    assert b"quarndon" not in on_disk(chat.store)


def test_parts_can_be_switched_off(open_chat):
    chat = open_chat(off=["emotion", "memory", "reflection", "identity"])
    chat.say("I love opera.")
    assert not chat.recall("Opera?").text()
    assert not chat.model.prompts
    assert not list(chat.store.folder.rglob("*.md"))
    assert not chat.facts()


def test_two_chats_at_once_share_one_conversation_past_turn_20(open_chat, make_model):
    first, second = open_chat(), open_chat()
    fill(first, 19)

    class Overtaken(make_model):
        def write_json(self, messages, schema, max_tokens):
            if "summary" in schema.model_fields:  # the other chat compacts it, and goes on
                second.say("I keep bees.")
                second.say("I keep hens.")
            return super().write_json(messages, schema, max_tokens)

    late = open_chat()
    first.model = Overtaken()
    first.say("I keep goats.")
    late.say("I keep geese.")
    assert first.conversation.id == second.conversation.id == late.conversation.id
    assert len(first.store.db.read("SELECT id FROM conversations")) == 2
    said = [turn.user_text for turn in first.memory.history(open_chat().conversation)]
    assert said[-4:] == ["I keep goats.", "I keep bees.", "I keep hens.", "I keep geese."]


def test_two_chats_that_start_at_once_share_a_conversation(open_chat, monkeypatch):
    others = []

    def overtaken(*_arguments):
        monkeypatch.setattr(user_memory, "read_soul", lambda *_: "")
        others.append(open_chat())
        return ""

    monkeypatch.setattr(user_memory, "read_soul", overtaken)
    assert open_chat().conversation.id == others[0].conversation.id
