def aliases(dialogue):
    return {
        one.name: {alias.text: alias.first_chapter for alias in one.aliases} for one in dialogue.characters
    }


def narrators(dialogue):
    return {one.name: one.narrates for one in dialogue.characters if one.is_narrator}


def test_one_person_under_three_names_and_a_narrator(read):
    dialogue = read(
        '"Step in, Pell," said Hugh Marsh. ¶ "Gladly," I replied. ¶ "Sit," said Mr. Marsh. ¶ '
        '"Cake, Mr. Pell?" asked Mrs. Marsh. ¶ "He eats none," said Hugh.'
    )
    assert {one.name: one.lines for one in dialogue.characters} == {
        "Hugh Marsh": 3,
        "Mr. Pell": 1,
        "Mrs. Marsh": 1,
    }
    assert narrators(dialogue) == {"Mr. Pell": [1]}


def test_a_family_under_one_surname(read):
    dialogue = read(
        '"Go," said Mr. Hale. ¶ "Stay," said Mrs. Hale. ¶ "Which?" asked Miss Hale. ¶ Ada Hale sighed.'
    )
    assert {one.name: one.gender for one in dialogue.characters} == {
        "Mr. Hale": "male",
        "Mrs. Hale": "female",
        "Ada Hale": "female",
    }


def test_each_alias_has_its_first_chapter(read):
    dialogue = read(
        '"Good day," said Miss Hale.',
        'Elizabeth Hale walked home. ¶ "You are late, Lizzy," said Owen. ¶ "I know," said Elizabeth.',
    )
    assert aliases(dialogue)["Elizabeth Hale"] == {
        "Miss Hale": 1,
        "Elizabeth Hale": 2,
        "Lizzy": 2,
        "Elizabeth": 2,
    }


def test_the_silent_are_in_the_cast_and_places_are_not(read):
    text = (
        'Ada lived in Marlbury, near Mill Street. She wrote to Dr. Finch from Marlbury. ¶ "Done," said Ada.'
    )
    dialogue = read(text)
    assert set(aliases(dialogue)) == {"Ada", "Dr. Finch"}
    assert [(text[m.start : m.end], m.character_id) for m in dialogue.mentions[:2]] == [
        ("Ada", "ada"),
        ("Dr. Finch", "dr-finch"),
    ]


def test_a_description_can_be_a_name(read):
    dialogue = read('"No room," said the Tinker. ¶ "Why?" asked Ada. ¶ "None," said the Tinker.')
    assert dialogue.characters[0].name == "the Tinker"


def test_one_who_answers_to_another_name_bears_it(read):
    scene = '"Will you walk, Mr. Wren?" asked Ada. ¶ "I will," said Silas. ¶ It rained. ¶ "Hm," said Hugh. ¶ '
    assert set(aliases(read(scene * 4 + "They left."))["Silas Wren"]) == {"Silas", "Mr. Wren"}


def test_namesakes_in_different_stories_are_different_people(read):
    def story(name, other):
        talk = f'"Yes," said Mr. Hale. ¶ "No," said {other}. ¶ '
        return f"{name} came in. ¶ " + talk * 7 + '"Hush," said Owen Pell.'

    cast = aliases(read(story("John Hale", "Ada"), story("Peter Hale", "Clara")))
    assert (cast["John Hale"]["Mr. Hale"], cast["Peter Hale"]["Mr. Hale"]) == (1, 2)
    assert [name for name in cast if "Pell" in name] == ["Owen Pell"]


def test_the_narrator_changes_by_chapter(read):
    def told(by, other):
        return f'"Come here, {by}," said {other}. ¶ "Coming," I said. ¶ ' * 4 + f"{other} smiled at me."

    dialogue = read(told("Ada", "Owen"), told("Owen", "Ada"), told("Ada", "Owen"))
    assert narrators(dialogue) == {"Ada": [1, 3], "Owen": [2]}


def test_a_heading_names_the_narrator(read):
    dialogue = read(
        'I met Owen Pell today. ¶ "Good day," I said.',
        'I met Ada Hale today. ¶ "Good night," I said.',
        titles=["Ada Hale's Diary", "Owen Pell's Journal"],
    )
    assert [line.speaker for line in dialogue.lines] == ["Ada Hale", "Owen Pell"]


def test_a_narrator_without_a_name_gets_a_warning(read):
    dialogue = read('"Come," said Ada. ¶ "No," I said.')
    assert narrators(dialogue) == {"Narrator": [1]}
    assert "does not name its narrator" in dialogue.warnings[0]
