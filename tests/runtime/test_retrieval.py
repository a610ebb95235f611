"""Which passages are retrieved, and how the model is shown them."""

from standins.pipeline import run_stages

from avatar.store.search import Search
from avatar.store.workspace import Workspace
from avatar.story.retrieval import Retriever
from avatar.story.view import Story, View

RAIN = "I walked out in the rain, and I was glad of my coat. " * 15
DIARIES = f"""\
CHAPTER 1


"Good day, Ada," said Owen Pell.

"Good day, Owen," said Ada Hale.

"The Chinaman has mended the kettle," said Owen Pell.


CHAPTER 2


Owen Pell's Diary.

"Here is the lantern," said Ada Hale. I took the lantern from her and hung it in the porch. {RAIN}

Ada Hale's Journal.

{RAIN}I dropped my thimble down the well. {RAIN}
"""


def retriever_of(book, character_id):
    files = Workspace.at().book(book)
    story = Story(files)
    return Retriever(View(story, story.end), Search(files), story.character(character_id).name)


def diaries(tmp_path):
    (tmp_path / "diaries.txt").write_text(DIARIES)
    run_stages(str(tmp_path / "diaries.txt"), book_id="diaries", until="index")
    return retriever_of("diaries", "ada-hale")


def test_a_slur_is_kept_from_the_model_but_not_from_the_source(tmp_path):
    found = diaries(tmp_path).find("Who mended the kettle?", 50)[0]
    assert "The person has mended" in found.shown
    assert "The Chinaman has mended" in found.source.text


def test_a_diary_is_its_writers_alone(tmp_path):
    recall = diaries(tmp_path)
    shown = " ".join(each.shown for each in recall.find("the lantern in the porch", 50))
    assert "Here is the lantern" in shown and "porch" not in shown
    own = recall.find("my thimble down the well", 50)[0].shown
    assert "thimble" in own and "tells it" not in own


def test_the_passage_that_introduces_somebody_is_considered(sample):
    retriever = retriever_of("sample", "tabitha-wren")
    found = retriever.find("Who is Mrs. Gammage?", 100, retriever.view.mentioned("Mrs. Gammage"))
    assert any("Mrs. Gammage, the laundress" in each.source.text for each in found)
    assert sum(len(each.source.text.split()) for each in found) <= 100
