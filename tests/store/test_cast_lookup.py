from standins.stories import story

from avatar.store.cast import find_character


def test_a_name_means_the_one_who_speaks_rather_than_a_silent_namesake():
    [speaker] = story('"Go," said Mr. Hale. Hale shut the door.').cast.values()
    silent = speaker.model_copy(update={"character_id": "hale", "name": "Hale", "lines": 0})
    cast = [silent, speaker]
    assert find_character("Hale", cast) == speaker
    assert find_character("hale", cast) == silent
    assert find_character("Hale", cast, exact_first=True) == silent


def test_words_of_two_names_find_the_one_who_bears_both():
    [huck] = story('"Go," said Huck Finn.').cast.values()
    longer = huck.aliases[0].model_copy(update={"text": "Huckleberry"})
    huck = huck.model_copy(update={"aliases": [*huck.aliases, longer]})
    assert find_character("Huckleberry Finn", [huck]) == huck
