"""The one exception that users are meant to see."""


class UserError(Exception):
    """A problem that the user can mend. The message names the cause and the remedy."""
