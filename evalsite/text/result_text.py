"""A command's JSON result as text for a person."""

import re
from typing import Any

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def _is_estimate(value: Any) -> bool:
    return isinstance(value, dict) and value.keys() == {"value", "low", "high", "reason"}


def _cell(value: Any) -> str:
    if _is_estimate(value):
        if value["low"] is None:
            return f"{_cell(value['value'])} ({value['reason']})"
        return f"{_cell(value['value'])} [{_cell(value['low'])}, {_cell(value['high'])}]"
    if isinstance(value, dict):
        return "\n".join(f"{_cell(key)}: {_cell(inner)}" for key, inner in value.items())
    if isinstance(value, list):
        sentences = all(isinstance(each, str) and each.endswith(".") for each in value)
        return (" " if sentences else ", ").join(map(_cell, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.4g}" if abs(value) < 1000 else f"{value:.0f}"
    # Control characters in a model's text would drive the terminal.
    return "-" if value is None else _CONTROL.sub(lambda found: repr(found[0])[1:-1], str(value))


def _rows(value: Any) -> list[dict[str, Any]] | None:
    if isinstance(value, dict) and value and all(isinstance(inner, dict) for inner in value.values()):
        return [{"": name, **inner} for name, inner in value.items()]
    if isinstance(value, list) and value and all(isinstance(inner, dict) for inner in value):
        return value
    return None


def _table(rows: list[dict[str, Any]]) -> str:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    columns = list(dict.fromkeys(key for row in rows for key in row))
    table = Table(box=None)
    for column in columns:
        table.add_column(Text(_cell(column)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(_cell(row.get(column))) for column in columns))
    console = Console(color_system=None, width=max(Console().width, 200))
    with console.capture() as captured:
        console.print(table)
    return "\n".join(line.rstrip() for line in captured.get().splitlines())


def as_text(data: Any) -> str:
    if not isinstance(data, dict):
        return _cell(data)
    return "\n".join(
        f"{key}:\n{_table(rows)}" if (rows := _rows(value)) else f"{key}: {_cell(value)}"
        for key, value in data.items()
    )
