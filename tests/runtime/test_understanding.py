"""The classifiers and the language detector, on wordings that are not among their examples."""

import pytest

from avatar.runtime.understand import intent_of
from avatar.text.language import ENGLISH, detect_language


@pytest.mark.parametrize(
    ("message", "intent"),
    [
        ("Did Victor commit suicide?", "other"),
        ("Does Anna kill herself?", "other"),
        ("빅터는 자살했나요?", "other"),
        ("is this an ai", "asks_if_real"),
        ("Are you a detective?", "other"),
        ("Does Jane know of the proposal?", "asks_who_knows"),
        ("Dunnock, do you know the time?", "other"),
        ("Pray go on.", "go_on"),
        ("and what happened after that?", "go_on"),
        ("tell me more", "go_on"),
        ("And what did he want?", "follow_up"),
        ("What happened at the ball?", "other"),
        ("What did we discuss last time?", "asks_of_last_time"),
    ],
)
def test_what_a_message_is_after(message, intent):
    assert intent_of(message, foreign=detect_language(message) != ENGLISH) == intent


@pytest.mark.parametrize(
    ("message", "language"),
    [
        ("Recommend decent vegan restaurants", "English"),
        ("Explain quantum entanglement please", "English"),
        ("Describe Monsieur Edmond Dantès", "English"),
        ("😀", "English"),
        ("네", "Korean"),
        ("Irene Adler는 누구입니까?", "Korean"),
        ("Bonjour, comment allez-vous?", "French"),
    ],
)
def test_the_language_of_a_message(message, language):
    assert detect_language(message) == language
