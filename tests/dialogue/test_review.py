import pytest

from avatar.extractors.dialogue import read_dialogue
from avatar.extractors.dialogue.review import SOMEBODY_ELSE, review_doubtful
from avatar.schemas.dialogue import CONFIDENT
from avatar.schemas.errors import ModelError, UnusableAnswerError


class Scripted:
    """Gives each request the next answer, and the last answer from then on."""

    name = "scripted"

    def __init__(self, *answers, budget=4000):
        self.answers, self.budget, self.asked = list(answers), budget, []

    def count_tokens(self, text):
        return len(text) // 4

    def choose(self, context, questions):
        self.asked.append((context, questions))
        answer = self.answers.pop(0) if len(self.answers) > 1 else self.answers[0]
        if isinstance(answer, Exception):
            raise answer
        return [[float(option == answer) for option in question.options] for question in questions]


@pytest.fixture(scope="module")
def doubting(make_book):
    """Forty turns, Ada's and Owen's by turns, of which the given ones are doubtful."""
    book = make_book(" ¶ ".join(f'"This is line {n}," said {("Ada", "Owen")[n % 2]}.' for n in range(40)))
    dialogue = read_dialogue(book)

    def doubt(*turns):
        lines = [
            line.model_copy(update={"confidence": 0.4 if line.turn in turns else 1})
            for line in dialogue.lines
        ]
        return book, dialogue.model_copy(update={"lines": lines})

    return doubt


def test_only_doubtful_lines_are_asked_about_and_changed(doubting):
    book, dialogue = doubting(2, 3)
    model = Scripted("Owen")
    reviewed = review_doubtful(book, dialogue, model)
    ((context, questions),) = model.asked
    assert [question.options for question in questions] == [("Ada", "Owen", SOMEBODY_ELSE)] * 2
    assert "{Owen} This is line 1," in context
    assert "[1] This is line 2," in context
    overruled, agreed = reviewed.lines[2:4]
    assert (overruled.speaker_id, overruled.addressees, overruled.method) == ("owen", ["Ada"], "model")
    assert CONFIDENT <= overruled.confidence < agreed.confidence
    assert reviewed.lines[4:] == dialogue.lines[4:]
    assert [(one.name, one.lines) for one in reviewed.characters] == [("Owen", 21), ("Ada", 19)]


def test_no_doubt_no_call(doubting):
    book, dialogue = doubting()
    model = Scripted("Owen")
    assert review_doubtful(book, dialogue, model) == dialogue
    assert not model.asked


def test_somebody_else_leaves_no_speaker(doubting):
    line = review_doubtful(*doubting(2), Scripted(SOMEBODY_ELSE)).lines[2]
    assert (line.speaker, line.speaker_id, line.confidence) == (None, None, 0)


def test_passages_fit_the_budget(doubting):
    model = Scripted("Ada", budget=450)
    review_doubtful(*doubting(*range(40)), model)
    assert sum(len(questions) for _, questions in model.asked) == 40
    assert max(model.count_tokens(context) for context, _ in model.asked) < 450
    with pytest.raises(ModelError, match="larger context"):
        review_doubtful(*doubting(2), Scripted("Ada", budget=50))


def test_one_refusal_is_a_warning_and_nothing_but_refusals_is_an_error(doubting):
    refusal = UnusableAnswerError("Refused.")
    reviewed = review_doubtful(*doubting(2, 30), Scripted(refusal, "Owen"))
    assert (reviewed.lines[2].speaker, reviewed.lines[30].speaker) == ("Ada", "Owen")
    assert "no usable answer" in reviewed.warnings[0]
    with pytest.raises(UnusableAnswerError):
        review_doubtful(*doubting(2, 30), Scripted(refusal))
