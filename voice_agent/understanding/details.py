"""Finds the columns of a row that a caller asks for in their own words: "what did I pay for it"."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from voice_agent.acts import Guess, Heard
from voice_agent.files import SHIPPED
from voice_agent.grammar.words import Phrase, split, stem
from voice_agent.understanding.commands import NAMED
from voice_agent.understanding.matcher import Matcher
from voice_agent.understanding.parsed import Parsed
from voice_agent.understanding.remarks import kinds_of, written
from voice_agent.understanding.topics import CLEAR, MAIN, MOST_WORDS, SURE, Topics

EVERYDAY = SHIPPED / "grammars" / "details.toml"
DETAIL, UNTOLD = "detail:", "untold:"
"""A column's command begins with the first. The second marks what the table lacks or keeps back."""
ODDS = 1.0
"""Log odds for a column, as nothing is likelier to be asked of a row."""
POINTING = ("more", "first", "second", "third")
"""Commands that say which row is meant, and leave open what is asked of it."""
_ASKING_NOTHING = ("yes", "no", "thanks", "goodbye", "hello")


class Details:
    def __init__(
        self, commands: Mapping[str, Sequence[str]], topics: Topics, lookups: Collection[str]
    ) -> None:
        """`lookups` are the tasks that find one caller's own row."""
        self._phrases = {name: phrases for name, phrases in commands.items() if name.startswith(DETAIL)}
        self._topics, self._lookups = topics, tuple(lookups)

    def __bool__(self) -> bool:
        return bool(self._phrases)

    @cached_property
    def matcher(self) -> Matcher:
        """The other topics compete, so that "how much is shipping" is not taken for the total."""
        sets = {name: [*phrases, _label(name)] for name, phrases in self._phrases.items()}
        everyday = written(EVERYDAY)
        kinds = {_kind(_label(name), everyday): name for name in reversed(sets)}
        for kind, sentences in everyday.items():
            sets.setdefault(kinds.get(kind, UNTOLD + kind), []).extend(sentences)
        return Matcher(sets | {n: texts for n, texts in self._topics.known.items() if n not in self._lookups})

    def take(self, heard: Heard, parsed: Parsed) -> None:
        """Before the row is found, what is asked of it goes into `heard.also`, for the task to keep."""
        spotted = [name for name in (heard.command, *heard.also) if name and name != "repeat"]
        if not self or parsed.plain or len(parsed.words) > MOST_WORDS:
            return
        says_more = len(" ".join(heard.unexplained).split()) > 1
        if self._lookups and heard.command in POINTING and says_more and not heard.also:
            heard.also = tuple(guess.value for guess in self._meant(parsed) if guess.value in self._phrases)
        if set(spotted) - self._phrases.keys():
            return
        if not spotted and sum(kinds_of(parsed.words)[kind] for kind in _ASKING_NOTHING) >= SURE:
            return
        found = not self._phrases.keys().isdisjoint(parsed.listening.commands)
        others = [guess for guess in heard.topics if guess.value not in self._lookups]
        if not (found or self._lookups) or (heard.about_slots and not self._lookups):
            return
        if any(not found or (g.value.startswith("transfer:") and g.confidence >= SURE) for g in others):
            return
        meant = self._meant(parsed)
        asked = [guess.value for guess in meant if guess.value in self._phrases]
        if asked and not found:
            heard.also = tuple(asked)
            if not (heard.matched or parsed.listening.asked or self._lookups[0] == MAIN):
                heard.topics, heard.off_topic = (Guess(self._lookups[0], meant[0].confidence),), False
        elif asked:
            heard.command, heard.also = asked[0], tuple(dict.fromkeys([*asked, *spotted[len(asked) :]]))[1:]
            heard.topics = tuple(guess for guess in others if guess.value in {one.value for one in meant})
            heard.answer, heard.off_topic = None, False
            if (
                NAMED not in parsed.listening.commands
            ):  # Else they may be the name of a row that is not there.
                heard.unexplained = ()
        elif found and meant and not heard.slots:
            # One of the owner's phrases may stand in another question: "when will I get my refund".
            if spotted and meant[0].confidence >= SURE and others:
                heard.command, heard.also = None, ()
            elif not spotted and meant[0].value.startswith(UNTOLD):
                heard.topics = tuple(guess for guess in others if guess.confidence >= SURE)
                heard.off_topic = not heard.topics

    def _meant(self, parsed: Parsed) -> list[Guess]:
        """One for each side of an "and" if they ask for different things, or else one for the whole."""
        words = parsed.words
        if "and" in words[1:-1]:
            cut = words.index("and", 1)
            halves = self._likeliest(words[:cut]) + self._likeliest(words[cut + 1 :])
            if len({half.value for half in halves}) == 2:
                return halves
        return self._likeliest(words)

    def _likeliest(self, words: Phrase) -> list[Guess]:
        favoured = dict.fromkeys(self._phrases, ODDS)
        name, chance = next(iter(self.matcher.chances(" ".join(words), favoured).items()))
        return [Guess(name, chance)] if chance >= CLEAR else []


def _label(command: str) -> str:
    return command.removeprefix(DETAIL).replace("_", " ")


def _kind(label: str, everyday: Collection[str]) -> str:
    """Of words as long, the last is what a name is about: "item price" is a price."""
    words = [stem(word) for word in split(label)]
    fitting = [
        (len(key), words.index(key[-1]), kind)
        for kind in everyday
        for key in ([stem(word) for word in keyword.split()] for keyword in kind.split(" | "))
        if set(key) <= set(words)
    ]
    return max(fitting)[2] if fitting else ""
