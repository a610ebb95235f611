"""What the people of a book are to each other, chapter by chapter."""

from collections.abc import Sequence

from avatar.extractors.annotated_book import AnnotatedBook
from avatar.extractors.ties.inference import settle
from avatar.extractors.ties.kinds import KINDS, Vote
from avatar.schemas.story import Fact, Learning
from avatar.text.names import is_somebody


def find_ties(annotated: AnnotatedBook, votes: Sequence[Vote]) -> list[Fact]:
    """A fact for each run of chapters in which a tie holds, by the votes up to then. Both ways round."""
    cast = annotated.cast
    votes = [each for each in votes if is_somebody(cast[each.who]) and is_somebody(cast[each.whom])]
    standing: dict[tuple[str, str, str], Fact] = {}
    ended = []
    for chapter in sorted({vote.chapter for vote in votes}):
        ties = settle([vote for vote in votes if vote.chapter <= chapter], cast)
        now = {
            (cast[who].name, KINDS[tie.kind].word(cast[who].gender), cast[whom].name): tie
            for (who, whom, group), tie in ties.items()
            if group != "social" or (who, whom, "family") not in ties
        }
        for key in sorted(standing.keys() - now.keys()):
            ended.append(standing.pop(key).model_copy(update={"until_chapter": chapter}))
        for who, word, whom in (key for key in now if key not in standing):
            both = [who, whom]
            standing[who, word, whom] = Fact(
                kind="relation",
                subject=who,
                relation=word,
                object=whom,
                from_chapter=chapter,
                known_by=both,
                learned=[Learning(name=name, chapter=chapter, how="saw", witnesses=both) for name in both],
                evidence=list(dict.fromkeys(now[who, word, whom].evidence)),
            )
    return [*ended, *standing.values()]
