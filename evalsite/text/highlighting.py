"""Code as HTML whose colours come from CSS classes."""

import time
from functools import lru_cache
from html import escape

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Generic, Keyword, Name, Number, Operator, String, _TokenType
from pygments.util import ClassNotFound

# Some lexers take quadratic time or worse within a single token, where no deadline can interrupt them.
MAX_CODE_CHARACTERS = 20_000
MAX_LINE_CHARACTERS = 400
_LANGUAGES = frozenset(
    """bash c clojure cpp csharp css dart diff docker elixir go haskell html ini java javascript json jsx
    julia kotlin lua make matlab mysql objective-c perl php postgresql powershell python pycon ruby rust scala
    splus sql swift console tex toml tsx typescript xml yaml""".split()  # noqa: SIM905
)
_CLASSES = (
    (Comment, "comment"),
    (Keyword, "keyword"),
    (Operator.Word, "keyword"),
    (String, "string"),
    (Number, "number"),
    (Name.Function, "name"),
    (Name.Class, "name"),
    (Name.Tag, "name"),
    (Name.Builtin, "name"),
    (Generic.Inserted, "string"),
    (Generic.Deleted, "keyword"),
)


def highlight(code: str, language: str, deadline: float) -> str:
    """Escaped `code`, coloured if the language is known and `time.thread_time()` stays within `deadline`."""
    lexer = _lexer(language.lower()[:30])
    if not lexer or len(code) > MAX_CODE_CHARACTERS or max(map(len, code.split("\n"))) > MAX_LINE_CHARACTERS:
        return escape(code)
    pieces = []
    typed = []
    for kind, text in lexer.get_tokens(code):
        if time.thread_time() > deadline:
            return escape(code)
        name = _css_class(kind)
        pieces.append(f'<span class="hl-{name}">{escape(text)}</span>' if name else escape(text))
        typed.append(text)
    # A lexer may drop or add characters; the code matters more than its colours.
    return "".join(pieces) if "".join(typed) == code else escape(code)


@lru_cache(maxsize=256)
def _lexer(language: str) -> Lexer | None:
    try:
        lexer = get_lexer_by_name(language, stripnl=False, ensurenl=False)
    except ClassNotFound:
        return None
    return lexer if _LANGUAGES.intersection(lexer.aliases) else None


@lru_cache(maxsize=256)
def _css_class(kind: _TokenType) -> str:
    return next((name for parent, name in _CLASSES if kind in parent), "")
