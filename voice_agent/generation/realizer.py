"""From syntactic trees to text: word order, agreement, articles, pronouns and punctuation."""

from collections.abc import Iterable, Sequence

from voice_agent.generation.syntax import (
    Clause,
    Constituent,
    Linked,
    Noun,
    Predicate,
    Prep,
    RowMention,
    Sentence,
    Series,
)
from voice_agent.generation.words import (
    capitalized,
    conjugate,
    indefinite,
    is_plural,
    listed,
    participle,
    plural,
    possessive,
)

# The comma that closes an aside, unless other punctuation follows. No value holds a control character.
_CLOSE = "\0"
_COORDINATED = ("for", "with")
_POSSESSIVES = {"it": "its", "they": "their", "the": "the"}


def realize(sentences: Iterable[Sentence], pronouns: bool = True) -> str:
    realizer = _Realizer(pronouns)
    return " ".join([realizer.sentence(sentence) for sentence in sentences])


def fragment(part: Constituent | Clause) -> str:
    """A phrase or clause as it stands inside a sentence."""
    realizer = _Realizer(pronouns=False)
    return _closed(realizer.clause(part) if isinstance(part, Clause) else realizer.phrase(part))


def _closed(text: str) -> str:
    return text.rstrip(_CLOSE).replace(_CLOSE + ",", ",").replace(_CLOSE, ",")


def _quantified(quantifier: str, subject: str, said: str) -> str:
    """`both have parking`, `A and B both have parking`, `A, B, and C are all in Hope`."""
    if subject == "they":
        return f"{quantifier} {said}"
    word = quantifier.partition(" ")[0]
    if said.startswith(("are not ", "have no ")):  # "Are all not open" may be heard as "not all are".
        return f"{subject} {said}"
    return f"{subject} are {word} {said[4:]}" if said.startswith("are ") else f"{subject} {word} {said}"


class _Realizer:
    def __init__(self, pronouns: bool) -> None:
        self.pronouns = pronouns
        self.focus: tuple[str, ...] = ()
        """The rows that a pronoun would now be taken to mean."""

    def sentence(self, sentence: Sentence) -> str:
        if isinstance(sentence, str):
            self.focus = ()
            text = sentence
        else:
            text = _closed(self.clause(sentence))
            if isinstance(sentence, Clause) and sentence.mood == "question":
                text += "?"
        return capitalized(text if text.endswith((".", "?", "!", ":")) else text + ".")

    def clause(self, clause: Clause | Linked) -> str:
        if isinstance(clause, Linked):
            *first, last = [self.clause(part) for part in clause.parts]
            subjects = [part.subject for part in clause.parts if isinstance(part, Clause)]
            if len({subject.names for subject in subjects if isinstance(subject, RowMention)}) > 1:
                self.focus = ()  # "It" could be either.
            comma = "" if clause.cue in ("because", "since") else ","
            return f"{', '.join(first)}{comma} {clause.cue} {last}"
        if clause.mood == "participle":
            (predicate,) = clause.predicates
            return participle(predicate.verb) + self.after_verb(predicate, False)
        subject, singular = self.subject(clause)
        if clause.aside:
            subject += f", {clause.aside},"
        if clause.mood == "question":
            (predicate,) = clause.predicates
            auxiliary, _, verb = predicate.verb.partition(" ")
            if auxiliary not in ("be", "would"):
                auxiliary, verb = "do", predicate.verb
            words = [clause.opener, clause.wh, conjugate(auxiliary, singular), subject, verb]
            return " ".join(filter(None, words)) + self.after_verb(predicate, False)
        several = isinstance(clause.subject, RowMention) and len(clause.subject.names) > 1
        if clause.quantifier:
            text = _quantified(clause.quantifier, subject, self.predicates(clause.predicates, False, True))
        else:
            text = f"{subject} {self.predicates(clause.predicates, singular, several)}"
        text = text.replace(" would ", "'d ", 1) if text.startswith(("you would ", "I would ")) else text
        return f"{clause.opener} {text}" if clause.opener else text

    def subject(self, clause: Clause) -> tuple[str, bool]:
        """Its words, and whether the verb is singular."""
        subject = clause.subject
        if isinstance(subject, RowMention):
            text = self.mention(subject)
            if subject.possessed:
                return text, not (is_plural(subject.possessed) or " and " in subject.possessed)
            return text, len(subject.names) < 2 and text != "they"
        self.focus = ()
        if subject == "there":
            first = clause.predicates[0].complement
            first = first.parts[0] if isinstance(first, Series) else first
            return subject, not (isinstance(first, Noun) and first.plural)
        return subject, subject not in ("I", "you", "they") and not is_plural(subject)

    def mention(self, mention: RowMention) -> str:
        names, pronoun, possessed, aside = mention
        known = not names or (self.pronouns and names == self.focus)
        self.focus = names
        if possessed:
            return f"{_POSSESSIVES[pronoun] if known else possessive(listed(names))} {possessed}"
        if known and aside is None and pronoun != "the":
            return "they" if len(names) > 1 else pronoun
        if known and isinstance(aside, Noun):
            return self.noun(aside._replace(determiner="this"), False)
        name = listed(names) or pronoun
        if aside is None:
            return name
        if isinstance(aside, Prep):
            return f"{name} {self.phrase(aside)}"
        if isinstance(aside, Noun):
            return f"{name}, {self.phrase(aside)}{_CLOSE}"
        return f"{name}, {'who' if pronoun == 'they' else 'which'} {self.predicates([aside], True)}{_CLOSE}"

    def predicates(self, predicates: Sequence[Predicate], singular: bool, several: bool = False) -> str:
        return listed([conjugate(p.verb, singular) + self.after_verb(p, several) for p in predicates])

    def after_verb(self, predicate: Predicate, several: bool) -> str:
        verb, complement, adjuncts = predicate
        if several and verb == "be" and isinstance(complement, Noun):
            complement = complement._replace(plural=True)
        text = f" {self.phrase(complement)}" if complement else ""
        if adjuncts:
            text += f"{',' if verb == 'be' else ''} {self.prepositions(adjuncts)}"
        return text

    def phrase(self, phrase: Constituent) -> str:
        if isinstance(phrase, str):
            return phrase
        if isinstance(phrase, Noun):
            return self.noun(phrase, phrase.plural)
        if isinstance(phrase, Prep):
            return f"{phrase.word} {self.phrase(phrase.object)}" if phrase.object else phrase.word
        if isinstance(phrase, RowMention):
            self.focus = ()  # An object is always named.
            return self.mention(phrase)
        if isinstance(phrase, Predicate):
            return f"to {phrase.verb}{self.after_verb(phrase, False)}"
        text = listed([self.phrase(part) for part in phrase.parts], phrase.word)
        if isinstance(phrase.parts[0], RowMention):
            self.focus = ()
        return text

    def noun(self, noun: Noun, many: bool) -> str:
        text = " ".join([*noun.adjectives, plural(noun.head) if many else noun.head])
        if noun.determiner == "a":
            text = text if many else indefinite(text)
        elif noun.determiner:
            text = f"{noun.determiner} {text}"
        if not noun.modifiers:
            return text
        if preps := [modifier for modifier in noun.modifiers if isinstance(modifier, Prep)]:
            text = f"{text} {self.prepositions(preps)}".lstrip()
        if relatives := [modifier for modifier in noun.modifiers if isinstance(modifier, Predicate)]:
            text += f" that {self.predicates(relatives, not many)}"
        return text

    def prepositions(self, preps: Sequence[Prep]) -> str:
        """`with milk` and `with sugar` become `with milk and sugar`."""
        groups: dict[str | int, list[Prep]] = {}
        for index, prep in enumerate(preps):
            groups.setdefault(prep.word if prep.word in _COORDINATED and prep.object else index, []).append(
                prep
            )
        return " ".join([self.phrase(_joined(group)) for group in groups.values()])


def _joined(preps: list[Prep]) -> Prep:
    return preps[0] if len(preps) == 1 else Prep(preps[0].word, Series(tuple(p.object for p in preps)))
