"""Prints the health report of `avatar inspect`."""

from statistics import median

from avatar.cli.output import say, table
from avatar.inspection.health import AttributionHealth, ChapterHealth, Health
from avatar.schemas.dialogue import CONFIDENT

LISTED = 8
ALL_CHAPTERS = 15  # of a longer book, only the chapters worth a look are shown


def show_health(health: Health) -> None:
    say(health.title + (f", by {health.author}" if health.author else ""), "bold")
    if health.chapters:
        _chapters(health.chapters)
    if health.speech:
        _speech(health, health.speech)
        _merges(health)
    _steps(health)
    for warning in health.warnings:
        say(warning, "yellow")
    if any(step.state != "done" for step in health.steps):
        say(f"Bring it up to date with `avatar ingest {health.book}`.", "yellow")
    say(f"\nTables: {', '.join(health.tables)}")
    say(f"See one with `avatar inspect {health.book} TABLE`.", "dim")


def _chapters(chapters: list[ChapterHealth]) -> None:
    lengths = [each.words for each in chapters]
    say(f"\nChapters: {len(chapters)}, with {sum(lengths):,} words (median {median(lengths):,.0f})", "bold")
    if len(chapters) > ALL_CHAPTERS:
        say("The first, last, shortest and longest, and those with the most doubtful lines:", "dim")
        by_length = sorted(chapters, key=lambda each: each.words)
        by_doubt = sorted(chapters, key=lambda c: c.speech.confident - c.speech.lines if c.speech else 0)
        chosen = [chapters[0], chapters[-1], by_length[0], by_length[-1], *by_doubt[:3]]
        chapters = [each for each in chapters if each in chosen]
    rows = [(each.chapter, each.title[:50], f"{each.words:,}", *_lines(each.speech)) for each in chapters]
    table(["", "title", "words", "lines", "confident"], rows)


def _lines(speech: AttributionHealth | None) -> tuple[str, str]:
    return (f"{speech.lines:,}", _share(speech.confident, speech.lines)) if speech else ("", "")


def _speech(health: Health, speech: AttributionHealth) -> None:
    say(f"\nLines: {speech.lines:,}, from {len(health.speakers)} speakers", "bold")
    if speech.lines:
        attributed, confident = (_share(part, speech.lines) for part in (speech.attributed, speech.confident))
        say(f"{attributed} attributed, {confident} with a confidence of {CONFIDENT} or more")
        say(", ".join(f"{name} {lines:,}" for name, lines in list(health.speakers.items())[:LISTED]))


def _merges(health: Health) -> None:
    doubts = health.doubtful_merges
    say(f"\nDoubtful merges: {len(doubts) or 'none'}", "bold")
    for doubt in doubts[:LISTED]:
        say(f"{doubt.character} {doubt.reason}")
    if doubts:
        rest = f"--json lists the other {len(doubts) - LISTED}. " * (len(doubts) > LISTED)
        say(f"{rest}Mend any that are wrong with `avatar cast {health.book} --correct`.", "dim")


def _steps(health: Health) -> None:
    say("\nSteps, and what they dropped", "bold")
    rows = []
    for step in health.steps:
        unit = " characters" if step.step == "chapters" else ""
        dropped = "\n".join(f"{reason}: {count:,}{unit}" for reason, count in step.dropped.items())
        rows.append((step.step, step.state, (step.model or "").rpartition("/")[2], dropped))
    table(["step", "state", "model", "dropped"], rows)


def _share(part: int, whole: int) -> str:
    return f"{part / whole:.1%}" if whole else ""
