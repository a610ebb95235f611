import pytest
from standins.command import avatar_command


def export(kind, *options):
    return avatar_command("export", "Wren", "--format", kind, "-o", "-", *options).out


@pytest.mark.parametrize("kind", ["card", "soul", "rules"])
def test_nothing_later_gets_out(spoilers, kind):
    for position in range(6):
        assert spoilers(export(kind, "--at", position), position) == []


@pytest.mark.parametrize("kind", ["card", "soul"])
def test_each_chapter_adds_what_would_have_been_a_spoiler(spoilers, kind):
    for position in range(1, 6):
        assert spoilers(export(kind, "--at", position), position - 1)


def test_saved_progress_is_the_default(sample):
    avatar_command("progress", "sample", 2)
    assert export("card") == export("card", "--at", 2) != export("card", "--at", 5)
