"""The one error that users see."""


class InputError(Exception):
    """Something that the user can put right. The message names the file, the place and the cause."""
