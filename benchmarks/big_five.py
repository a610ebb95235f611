"""Correlates Avatar's Big Five scores with readers' ratings, for each book in big_five_ratings.csv."""

import argparse
import csv
from pathlib import Path

import numpy as np

import avatar
from avatar.schemas.dialogue import Character
from avatar.schemas.profile import TRAITS
from avatar.store.cast import find_character
from avatar.store.workspace import Workspace

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
# Where the ratings spell a name otherwise than the book does.
IN_THE_BOOK = {
    "Mr. William Collins": "William Collins",
    "Charles Bingley": "Mr. Bingley",
    "Princess Anna Karenina": "Anna Karenina",
    "Count Alexei Karenin": "Karenin",
    "Count Alexei Vronsky": "Vronsky",
    "Princess Darya 'Dolly' Oblonskaya": "Dolly",
    "Prince Stepan 'Stiva' Oblonsky": "Oblonsky",
    "Konstantin 'Kostya' Levin": "Konstantin Levin",
    "Princess Elizaveta 'Betsy' Tverskaya": "Betsy",
    "Princess Ekaterina 'Kitty' Shcherbatskaya": "Kitty",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", default=["1342-0.txt", "1399-0.txt"])
    parser.add_argument("--llm")
    args = parser.parse_args()
    with (DATA / "big_five_ratings.csv").open(encoding="utf-8") as file:
        ratings = list(csv.DictReader(file))
    for name in args.files:
        rows = [row for row in ratings if row["file"] == name]
        people = [IN_THE_BOOK.get(row["character"], row["character"]) for row in rows]
        files = Workspace.at().book(avatar.ingest(DATA / "gutenberg" / name, characters=people, llm=args.llm))
        profiles = [
            files.profile(find_character(each, files.read(Character)).character_id) for each in people
        ]
        ours = [
            [each.big_five[trait].score if trait in each.big_five else 0.5 for trait in TRAITS]
            for each in profiles
        ]
        report(files.manifest.title, np.array(ours), rows)


def report(title, ours, rows) -> None:
    theirs = np.array([[float(row[trait]) for trait in TRAITS] for row in rows])

    def correlations(picked):
        return [np.corrcoef(ours[picked, at], theirs[picked, at])[0, 1] for at in range(len(TRAITS))]

    found = correlations(np.arange(len(rows)))
    resampled = np.random.default_rng(0).integers(len(rows), size=(2000, len(rows)))
    with np.errstate(invalid="ignore", divide="ignore"):
        low, high = np.nanpercentile([np.mean(correlations(each)) for each in resampled], [2.5, 97.5])
    print(f"{title}: mean r {np.mean(found):.2f} ({low:.2f} to {high:.2f}), {len(rows)} characters")
    for trait, r, mine, rated in zip(TRAITS, found, ours.T, theirs.T, strict=True):
        print(
            f"  {trait}: r {r:.2f}, {mine.mean():.2f} ± {mine.std():.2f},"
            f" raters {rated.mean():.2f} ± {rated.std():.2f}"
        )


if __name__ == "__main__":
    main()
