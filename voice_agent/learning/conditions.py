"""Who calls, and over what kind of line."""

from dataclasses import dataclass, replace

from voice_agent.errors import InputError


@dataclass(frozen=True)
class Conditions:
    hearing: tuple[str, ...]
    """The error models in `mishearing`, of which each call draws one."""
    snr_db: float
    """The level of speech over noise, when callers really speak."""
    hang_up: float = 0.025
    """The chance of leaving on each turn, once patience has run out."""
    patience: int = 1
    """Turns that every caller sits through. The first is the answer to the greeting."""
    silence: float = 0.02
    wrong_key: float = 0.03
    """For each key pressed."""
    wrong_value: float = 0.005
    """The chance of a slip of the tongue, for each value said."""
    novices: float = 1 / 3
    """In the NJFun study, callers counted as novices for two tasks of six."""

    def leaving(self, turn: int) -> float:
        """The chance of hanging up in place of turn number `turn`, counted from 1."""
        return self.hang_up if turn > self.patience else 0.0


_GOOD = Conditions(("good",), snr_db=25, patience=4, silence=0.01, wrong_value=0.002)
_HARD = Conditions(("hard",), snr_db=8)
CONDITIONS = {
    "good": _GOOD,
    "hard": _HARD,
    "mixed": replace(_HARD, hearing=("perfect", "good", "hard", "hard"), snr_db=15),
    "novices": replace(_HARD, novices=1, silence=0.06),
    "impatient": replace(_HARD, hang_up=0.06),
    "confusions": replace(_HARD, hearing=("confusions",)),
    "dstc2": replace(_HARD, hearing=("dstc2",)),
    "typed": replace(_GOOD, hearing=("perfect",)),
}


def conditions_named(name: str) -> Conditions:
    if name not in CONDITIONS:
        raise InputError(f"--conditions: {name} is not one of {', '.join(CONDITIONS)}")
    return CONDITIONS[name]
