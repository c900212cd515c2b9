"""Names that people give to projects, suites, rubrics, queues and the like, which also stand in URLs."""

from evalsite.errors import Refusal

MAX_NAME = 100


def checked_name(name: str, what: str) -> str:
    name = name.strip()
    if not name.strip(".") or len(name) > MAX_NAME or "/" in name or "\\" in name or not name.isprintable():
        raise Refusal(f"A {what}'s name needs 1 to {MAX_NAME} printable characters, without slashes.")
    return name
