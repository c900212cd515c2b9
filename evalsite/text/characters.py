"""Characters that cannot be stored: no database holds a lone surrogate, and PostgreSQL holds no NUL."""

import re

UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def replace_unstorable(text: str) -> str:
    """For a model's text, which must be kept. What people send is refused instead, so that they can mend it."""
    return UNSTORABLE.sub("\ufffd", text)
