"""Joins the names of one person: full name, given name, nickname, title and surname."""

from collections import Counter, defaultdict

from avatar.extractors.dialogue import lexicon as lex
from avatar.extractors.dialogue.names import Name
from avatar.extractors.dialogue.people import Person, are_two, signs_of_one, signs_of_two

MOST_RIVALS = 12  # bearers of one name that are weighed; it keeps the work linear
LONG_FORMS: dict[str, set[str]] = defaultdict(set)
for _long, _shorts in lex.SHORT_FORMS.items():
    for _short in _shorts:
        LONG_FORMS[_short] |= {_long} | _shorts


class Clusters:
    """Takes names from the most telling to the least, and gives each to a bearer or to a new person."""

    def __init__(self, forms: list[Person]) -> None:
        self.people: list[Person] = []
        self.rivals: dict[Name, list[Person]] = {}  # others whom a name could mean
        self.by_given: dict[str, list[Person]] = defaultdict(list)
        self.by_surname: dict[str, list[Person]] = defaultdict(list)
        self.by_title: dict[str, list[Person]] = defaultdict(list)
        self.uses: dict[str, Counter[str]] = defaultdict(Counter)
        for form in forms:
            self._note_uses(_name(form), len(form.mentions))
        for form in sorted(forms, key=lambda form: (self._order(_name(form)), -len(form.mentions))):
            self._place(form)

    def _note_uses(self, name: Name, count: int) -> None:
        if len(name.words) > 1:
            self.uses[name.words[0]]["given"] += count
            self.uses[name.words[-1]]["surname"] += count
        elif name.words and name.title in lex.PLAIN_MALE | lex.MARRIED | lex.RANKS:
            self.uses[name.words[0]]["surname"] += count

    def _parts(self, name: Name) -> tuple[str, str]:
        """The given name and the surname; either may be ""."""
        if len(name.words) != 1:
            return (name.words[0], name.words[-1]) if name.words else ("", "")
        word = name.words[0]
        uses = self.uses[word]
        given, surname = uses["given"] + (word in lex.GIVEN_GENDER), uses["surname"]
        if name.title in lex.PLAIN_MALE | lex.MARRIED | lex.RANKS:
            is_given = uses["given"] > 0 and given * 2 > surname or (word in lex.GIVEN_GENDER and surname < 4)
        else:
            is_given = given * (4 if word in lex.GIVEN_GENDER else 1) >= surname and (
                given > 0 or not name.title
            )
            is_given = is_given or (name.title in lex.BEFORE_GIVEN_NAME and not surname)
        return (word, "") if is_given else ("", word)

    def _order(self, name: Name) -> int:
        given, surname = self._parts(name)
        if given:
            return 0 if surname else 1
        return 4 if not surname else 2 if name.title else 3

    def _place(self, form: Person) -> None:
        name = _name(form)
        given, surname = self._parts(name)
        if given:
            fitting = self._with_given(form, given, surname)
        elif surname:
            fitting = self._with_surname(form, surname)
        else:
            fitting = [
                p for p in _first(self.by_title[name.title]) if len(p.mentions) * 5 > len(form.mentions)
            ]
        fitting = [person for person in fitting if not are_two(form, person) or self._is_plain(form, person)]
        fitting.sort(key=lambda person: -self._fit(form, person))
        person = fitting[0] if fitting else form
        if fitting:
            person.absorb(form)
            self.rivals[name] = fitting[1:]
        else:
            self.people.append(form)
        for index, key in ((self.by_given, given), (self.by_surname, surname), (self.by_title, name.title)):
            if key and person not in index[key][:MOST_RIVALS]:
                index[key].append(person)

    def _is_plain(self, form: Person, person: Person) -> bool:
        """Whether the form is only a shorter way to write one of the person's names."""
        name = _name(form)
        if name.title or lex.clash(form.gender, person.gender):
            return False
        few = signs_of_two(form, person) < 0.25 * len(form.mentions)
        return few and any(set(name.words) <= set(other.words) for other in person.forms)

    def _with_given(self, form: Person, given: str, surname: str) -> list[Person]:
        name = _name(form)
        exact = _first(self.by_given[given])
        variants = sorted(LONG_FORMS.get(given, set()) | lex.SHORT_FORMS.get(given, set()))
        similar = [person for variant in variants for person in _first(self.by_given.get(variant, []))]
        if surname:
            family = _first(self.by_surname[surname])
            initialled = [
                p for p in family if len(given) == 1 and any(n.words[0][0] == given for n in p.forms)
            ]
            fitting = [person for person in exact + similar + initialled if person in family]
        else:
            fitting = exact + [p for p in similar if not exact or signs_of_one(form, p) >= 2]
        return [person for person in dict.fromkeys(fitting) if _is_wife(name) == _is_wife(_name(person))]

    def _with_surname(self, form: Person, surname: str) -> list[Person]:
        family = _first(self.by_surname[surname])
        title = _name(form).title
        if not title:
            men = [person for person in family if person.likely_gender() != "female"]
            if form.likely_gender() == "female" and len(form.mentions) > 10:
                return [person for person in family if person.likely_gender() != "male"]
            return men or [person for person in family if form.likely_gender() != "male"]
        return [person for person in family if self._may_bear(form, title, person, family)]

    def _may_bear(self, form: Person, title: str, person: Person, family: list[Person]) -> bool:
        if lex.clash(form.gender, person.likely_gender()):
            return False
        titles = {_title_class(name.title) for name in person.forms if name.title}
        if _title_class(title) in titles:
            return True
        together = signs_of_one(form, person) - signs_of_two(form, person)
        if titles & {"mrs", "miss", "lady"} and title in lex.MARRIED | lex.UNMARRIED | {"lady"}:
            given_only = all(self._parts(name)[0] for name in person.forms)
            return given_only and together >= 3
        if title in lex.MARRIED or title == "lady":
            return together >= 2 or (
                len(family) == 1 and not self._has_man_or_miss(person, family) and together >= 0
            )
        if title in lex.UNMARRIED:
            return True
        if titles - {"uncle", "cousin", "master"}:
            rare = min(len(form.mentions), len(person.mentions)) <= 3 and len(family) == 1
            return together >= 2 or (rare and together >= 0)
        return together >= 0 or len(form.mentions) > 20

    def _has_man_or_miss(self, person: Person, family: list[Person]) -> bool:
        """Whether the surname is used much more than this one woman would explain."""
        surname = next(self._parts(name)[1] for name in person.forms if self._parts(name)[1])
        return self.uses[surname]["surname"] > 0 and person.likely_gender() != "female"

    def _fit(self, form: Person, person: Person) -> float:
        title = _title_class(_name(form).title)
        same_title = sum(n for name, n in person.forms.items() if title and _title_class(name.title) == title)
        together = signs_of_one(form, person) - signs_of_two(form, person)
        return together + min(same_title, 2) + len(person.mentions) ** 0.5


def _name(person: Person) -> Name:
    return next(iter(person.forms))


def _first(people: list[Person]) -> list[Person]:
    return people[:MOST_RIVALS]


def _is_wife(name: Name) -> bool:
    """ "Mrs. John Hale" is not John Hale."""
    takes_his_name = name.title in lex.MARRIED or name.title == "lady"
    return takes_his_name and bool(name.words) and lex.GIVEN_GENDER.get(name.words[0]) == "male"


def _title_class(title: str) -> str:
    for usual, kind in (("mr", lex.PLAIN_MALE), ("mrs", lex.MARRIED), ("miss", lex.UNMARRIED)):
        if title in kind:
            return usual
    return {"doctor": "dr", "prof": "professor", "capt": "captain", "col": "colonel"}.get(title, title)
