"""The errors that a user is meant to read."""


class Refusal(Exception):
    """A request that will not be carried out. The message names the cause and, where it can, the remedy.

    Commands print it and exit non-zero, the API answers 400, pages show it and jobs fail with it.
    """


class NotFound(Refusal):
    """The request names something that does not exist, or that is not this person's to see."""


class Conflict(Refusal):
    """The request was sound, but what it acts on has changed since."""
