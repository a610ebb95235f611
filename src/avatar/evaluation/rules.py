"""Whether rules found in odd chapters foretell how the character answers in even ones."""

from collections.abc import Iterator
from statistics import mean

from avatar.console import track
from avatar.evaluation.entailment import entailment
from avatar.evaluation.harness import Harness
from avatar.evaluation.trials import AVATAR, NAME_ONLY, Trial
from avatar.extractors.arc.rules import Exchange, exchanges, find_rules
from avatar.extractors.judge import Judge
from avatar.extractors.questions import question_template
from avatar.schemas.model import Question
from avatar.schemas.profile import Rule
from avatar.store.embedding import Embedder
from avatar.story.rules import firing
from avatar.text.prose import plain
from avatar.text.triggers import ACTIONS, TRIGGERS

MEASURE = "the foretold action is the one that the answer entails most"


def run(harness: Harness, size: int) -> Iterator[Trial]:
    pairs, embed = exchanges(harness.annotated, harness.me.character_id), Embedder()
    seen = [each for each in pairs if each.answer[0].chapter % 2]
    rules = find_rules(seen, Judge(harness.judge, harness.annotated), embed)
    cases: list[tuple[Exchange, str, Rule]] = []
    for pair in harness.sample([each for each in pairs if not each.answer[0].chapter % 2], len(pairs)):
        heard = plain(" ".join(each.text for each in pair.heard))
        if len(cases) < size and (fired := firing(rules, heard, embed)):
            cases.append((pair, heard, fired[0]))
    for pair, heard, rule in track(cases, "Rules"):
        options = TRIGGERS[rule.trigger_id].actions
        # Neither the cue words nor the model that found the rules may judge them.
        said = f'B answers: "{plain(" ".join(each.text for each in pair.answer))}"'
        entailed = entailment([(said, f"B {ACTIONS[key].described}.") for key in options])
        shown = {options[entailed.index(max(entailed))]}
        asked = question_template(__file__, "response", heard=heard)
        question = Question(asked.question, tuple(ACTIONS[key].do for key in options), asked.opening)
        [odds] = harness.judge.choose(harness.baseline_prompt, [question])
        foretold = {
            AVATAR: [rule.action_id],
            "shuffled rules": options,  # the mean of every action that the trigger allows
            NAME_ONLY: [options[odds.index(max(odds))]],
        }
        for arm, actions in foretold.items():
            score, item = mean(each in shown for each in actions), str(pair.answer[0].start)
            yield Trial(
                measure=MEASURE,
                arm=arm,
                item=item,
                score=score,
                asked=heard,
                answer=", ".join(actions),
                source=plain(pair.with_tag),
            )
