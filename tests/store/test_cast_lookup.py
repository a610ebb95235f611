from standins.stories import story

from avatar.store.cast import find_character


def test_a_name_means_the_one_who_speaks_rather_than_a_silent_namesake():
    [speaker] = story('"Go," said Mr. Hale. Hale shut the door.').cast.values()
    silent = speaker.model_copy(update={"character_id": "hale", "name": "Hale", "lines": 0})
    cast = [silent, speaker]
    assert find_character("Hale", cast) == speaker
    assert find_character("hale", cast) == silent
    assert find_character("Hale", cast, exact_first=True) == silent
