"""Gathers key presses into answers."""

from voice_agent.acts import Keys

MOST_WAITING = 64


class Keypad:
    """`pause` is the time in samples, after a key, that ends an answer."""

    def __init__(self, pause: int) -> None:
        self.pressed = ""
        self._pause = pause
        self._last = 0
        self._filled = False
        """The last answer ended by reaching its length, so its `#` may still come."""

    def press(self, key: str, now: int) -> None:
        late_pound = key == "#" and self._filled and now - self._last < self._pause
        self._last, self._filled = now, False
        if len(key) == 1 and key in "0123456789*#" and not late_pound and len(self.pressed) < MOST_WAITING:
            self.pressed += key

    def take(self, most: int, now: int) -> Keys | None:
        """An answer of at most `most` keys, once there is one. Keys beyond it wait for the next question."""
        keys, pound, rest = self.pressed.partition("#")
        if len(keys) > most:
            keys, rest = keys[:most], self.pressed[most:]
        elif not pound and len(keys) < most and now - self._last < self._pause:
            return None
        self.pressed, self._filled = rest, len(keys) == most and not pound
        return Keys(keys)
