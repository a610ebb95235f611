"""Joins the names that plainly belong together: a full name, its given name, a nickname, a bare surname."""

from collections import Counter, defaultdict

from avatar.extractors.dialogue import lexicon as lex
from avatar.extractors.dialogue.people import Person, are_two, signs_of_one, signs_of_two
from avatar.extractors.dialogue.person_names import Name

MOST_RIVALS = 12  # bearers of one name that are weighed; it keeps the work linear
BEFORE_SURNAME = lex.PLAIN_MALE | lex.MARRIED | lex.RANKS


class Clusters:
    """Takes names from the most telling to the least, and gives each to a bearer or to a new person."""

    def __init__(self, forms: list[Person]) -> None:
        self.people: list[Person] = []
        self.by_given: dict[str, list[Person]] = defaultdict(list)
        self.by_surname: dict[str, list[Person]] = defaultdict(list)
        self.by_title: dict[str, list[Person]] = defaultdict(list)
        self.as_given: Counter[str] = Counter()
        self.as_surname: Counter[str] = Counter()
        counts = {_name(form): len(form.mentions) for form in forms}
        for name, count in counts.items():
            if len(name.words) > 1:
                self.as_given[name.words[0]] += count
        for name, count in counts.items():
            if len(name.words) > 1 or (name.words and self._title_takes_surname(name)):
                self.as_surname[name.words[-1]] += count
        for form in sorted(forms, key=lambda form: (self._order(_name(form)), -len(form.mentions))):
            self._place(form)

    def _title_takes_surname(self, name: Name) -> bool:
        word = name.words[0]
        if name.title in lex.MARRIED:
            return self.as_given[word] < 5 or lex.GIVEN_GENDER.get(word) == "male"
        if name.title in lex.UNMARRIED or name.title in ("lord", "lady"):
            return word not in lex.GIVEN_GENDER and not self.as_given[word]
        return name.title in BEFORE_SURNAME

    def parts(self, name: Name) -> tuple[str, str]:
        """The given name and the surname; either may be ""."""
        if len(name.words) == 2 and lex.is_patronymic(name.words[1]):
            return name.words[0], ""
        if len(name.words) != 1:
            return (name.words[0], name.words[-1]) if name.words else ("", "")
        word = name.words[0]
        known = word in lex.GIVEN_GENDER
        given, surname = self.as_given[word], self.as_surname[word]
        if name.title in BEFORE_SURNAME:
            is_given = given * (8 if known else 2) > surname or (known and surname < 4 and given > 0)
        elif name.title in lex.BEFORE_GIVEN_NAME or not name.title:
            is_given = (given + known) * (4 if known else 1) >= surname
        else:
            is_given = (given + known) * (4 if known else 1) > surname
        return (word, "") if is_given else ("", word)

    def _order(self, name: Name) -> tuple[int, bool, bool]:
        given, surname = self.parts(name)
        rank = 0 if given and surname else 1 if given else 2 if surname else 3
        return (rank, len(given) == 1, not name.title and len(name.words) < 2)

    def _place(self, form: Person) -> None:
        name = _name(form)
        given, surname = self.parts(name)
        form.givens, form.surnames = {given} - {""}, {surname} - {""}
        if is_wife(name) and given:
            form.givens = {f"wife of {given}"}
        if given:
            fitting = self._with_given(form, given, surname)
        elif surname:
            fitting = self._with_surname(form, surname)
        else:
            bearers = self.by_title[name.title]
            factor = 20 if len(bearers) == 1 else 5
            fitting = [p for p in bearers if len(p.mentions) * factor > len(form.mentions)]
        fitting = [person for person in fitting if not are_two(form, person) or _is_shortening(form, person)]
        fitting.sort(key=lambda person: -_fit(form, person))
        person = fitting[0] if fitting else form
        if fitting:
            person.absorb(form)
        else:
            self.people.append(form)
        for index, key in ((self.by_given, given), (self.by_surname, surname), (self.by_title, name.title)):
            if key and len(index[key]) < MOST_RIVALS and person not in index[key]:
                index[key].append(person)

    def _with_given(self, form: Person, given: str, surname: str) -> list[Person]:
        exact = self.by_given[given]
        similar = [person for variant in lex.VARIANTS.get(given, ()) for person in self.by_given[variant]]
        if surname:
            family = self.by_surname[surname]
            initialled = [p for p in family if given in _initials(p)]
            fitting = [person for person in exact + similar + initialled if person in family]
        else:
            exact = [p for p in exact if not self._is_latecomer(p, form) and _same_station(form, p, False)]
            fitting = exact + [person for person in similar if _is_nickname(form, person, bool(exact))]
        return [person for person in dict.fromkeys(fitting) if _same_station(form, person, bool(surname))]

    def _is_latecomer(self, person: Person, form: Person) -> bool:
        """A passing "Jim Turner" does not give his surname to a Jim who was there long before."""
        if not person.surnames or max(self.as_surname[surname] for surname in person.surnames) >= 12:
            return False
        first, last = min(person.pages), max(person.pages)
        return last - first < 10 and sum(page < first - 10 for page in form.pages) >= 8

    def _with_surname(self, form: Person, surname: str) -> list[Person]:
        family = self.by_surname[surname]
        title = title_class(_name(form).title)
        if title:  # whose surname it is takes more evidence, and is left to `linking`
            wanted = title, (surname,)
            return [p for p in family if any((title_class(n.title), n.words) == wanted for n in p.forms)]
        men = [person for person in family if person.likely_gender() != "female"]
        if form.likely_gender() == "female" and len(form.mentions) > 10:
            return [person for person in family if person.likely_gender() != "male"]
        return men or [person for person in family if form.likely_gender() != "male"]


def _name(person: Person) -> Name:
    return next(iter(person.forms))


def _initials(person: Person) -> set[str]:
    """A middle name's too, since a signature such as "A. M. Hale" is read from its last initial."""
    return {word[0] for name in person.forms for word in name.words[:-1] or name.words}


def _is_shortening(form: Person, person: Person) -> bool:
    """Whether the form is only a shorter way to write one of the person's names."""
    name = _name(form)
    if lex.clash(form.gender, person.gender) or signs_of_two(form, person) >= 0.25 * len(form.mentions):
        return False
    is_polite = name.title in lex.UNMARRIED and set(name.words) <= person.givens  # "Miss Ada"
    longer = (other for other in person.forms if set(name.words) <= set(other.words))
    return any(is_polite or name.title in ("", other.title) for other in longer)


def _is_nickname(form: Person, person: Person, has_bearer: bool) -> bool:
    near = {page + step for page in person.pages for step in range(-10, 11)}
    together = len(form.pages & near) * 3 >= min(len(form.pages), len(person.pages))
    word = _name(form).words[0]
    short = lex.SHORT_FORMS
    direct = any(word in short.get(given, ()) or given in short.get(word, ()) for given in person.givens)
    return signs_of_one(form, person) >= 2 or (together and direct and not has_bearer)


def _same_station(form: Person, person: Person, in_full: bool) -> bool:
    """Sir John is not plain John, and Mrs. John Hale is neither."""
    name = _name(form)
    if is_wife(name) != is_wife(_name(person)):
        return False
    ours, theirs = ({w for n in one.forms for w in n.words if lex.is_patronymic(w)} for one in (form, person))
    if ours and theirs and not ours & theirs:
        return False
    noble = sum(count for other, count in person.forms.items() if other.title in lex.NOBLE)
    if name.title in lex.NOBLE:
        return noble > 0 or (in_full and name.words[0] in person.givens)
    if noble * 5 < person.forms.total() * 4 or noble < 3:
        return True
    is_known = min(form.pages) >= min(person.pages)  # a title is given before it is dropped
    rare = is_known and len(form.mentions) * 8 <= len(person.mentions) + 16 and name.words[0] in person.givens
    return rare or signs_of_one(form, person) > 1 + 2 * signs_of_two(form, person)


def _fit(form: Person, person: Person) -> float:
    title = title_class(_name(form).title)
    same_title = any(title and title_class(name.title) == title for name in person.forms)
    together = signs_of_one(form, person) - signs_of_two(form, person)
    prominence = float(len(person.mentions) ** 0.5 + len(form.pages & person.pages) ** 0.5)
    return together + 2 * same_title + prominence


def is_wife(name: Name) -> bool:
    takes_his_name = name.title in lex.MARRIED or name.title == "lady"
    return takes_his_name and bool(name.words) and lex.GIVEN_GENDER.get(name.words[0]) == "male"


def title_class(title: str) -> str:
    for usual, kind in (("mr", lex.PLAIN_MALE), ("mrs", lex.MARRIED), ("miss", lex.UNMARRIED)):
        if title in kind:
            return usual
    return {"doctor": "dr", "prof": "professor", "capt": "captain", "col": "colonel"}.get(title, title)
