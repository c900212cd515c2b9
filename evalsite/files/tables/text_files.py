"""Delimited text and JSON, read a row at a time with the line that each row starts on."""

import codecs
import csv
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from itertools import count
from pathlib import Path
from typing import Any, TextIO

from evalsite.errors import Refusal
from evalsite.files.tables import limits
from evalsite.files.tables.cells import TOO_DEEP
from evalsite.files.tables.problems import Problems, quoted

# Decimal keeps a number's spelling: an output of 4.50 does not become 4.5.
DECODER = json.JSONDecoder(parse_float=Decimal)
BETWEEN_VALUES = re.compile(r"[\s,]*")
CHUNK = 1 << 20
TOO_LONG = f"The row is longer than the limit of {limits.ROW_CHARACTERS:,} characters."
ENCODING_ADVICE = (
    "Save it as UTF-8, or name its encoding with --encoding, such as cp1252, utf-16, gb18030 or shift_jis."
)

csv.field_size_limit(limits.CELL_CHARACTERS)


class TextFile:
    def __init__(self, path: Path, encoding: str, problems: Problems) -> None:
        self.path = path
        self.problems = problems
        self.encoding = encoding or "utf-8"
        try:
            "".encode(self.encoding)
        except (LookupError, ValueError):
            raise Refusal(f"{quoted(encoding)} is not a known encoding. Try cp1252 or utf-16.") from None
        self._codec = "utf-8-sig" if codecs.lookup(self.encoding).name == "utf-8" else self.encoding
        self._size = path.stat().st_size
        self._file: TextIO | None = None

    @property
    def fraction_read(self) -> float:
        if self._file is None:
            return 0.0
        return 1.0 if self._file.closed else self._file.buffer.tell() / self._size

    @contextmanager
    def open(self, newline: str | None = None) -> Iterator[TextIO]:
        try:
            with self.path.open(encoding=self._codec, newline=newline) as self._file:
                yield self._file
        except UnicodeError:
            raise self.problems.fatal(self._undecodable_line(), self._wrong_encoding) from None
        except OSError as error:
            raise Refusal(f"{self.problems.name} cannot be read: {error.strerror}.") from None

    @property
    def _wrong_encoding(self) -> str:
        return f"The file is not {self.encoding} text. {ENCODING_ADVICE}"

    def _undecodable_line(self) -> int:
        line = 1
        if self._codec in ("utf-8-sig", "ascii", "cp1252"):
            with self.path.open(encoding=self._codec, errors="replace") as file:
                while chunk := file.read(CHUNK):
                    before, bad, _ = chunk.partition("\ufffd")
                    line += before.count("\n")
                    if bad:
                        break
        return line

    def start(self) -> str:
        """The file's first characters, without leading space."""
        with self.open() as file:
            start = file.read(4096)
        if "\x00" in start[:4]:
            raise self.problems.fatal(1, self._wrong_encoding)
        return start.lstrip()

    def check_length(self, *, quotes: bool) -> None:
        """Refuse too many lines without parsing them. With `quotes`, a line break inside quotes ends no line."""
        if self._size <= limits.ROWS:
            return
        with self.open() as file:
            chunk, lines, inside = file.read(CHUNK), 0, 0
            if chunk.count("\n") * self._size / CHUNK < limits.ROWS:
                return
            while chunk:
                parts = chunk.split('"') if quotes else [chunk]
                lines += "".join(parts[inside::2]).count("\n")
                inside = (inside + len(parts) - 1) % 2
                if lines > limits.ROWS + 1:
                    raise Refusal(
                        f"{self.problems.name} has more than the limit of {limits.ROWS:,} rows. Split it."
                    )
                chunk = file.read(CHUNK)

    def _lines(self, file: TextIO) -> Iterator[str]:
        for number in count(1):
            line = file.readline(limits.ROW_CHARACTERS + 1)
            if not line:
                return
            if len(line) > limits.ROW_CHARACTERS:
                raise self.problems.fatal(number, TOO_LONG)
            yield line

    def lines(self) -> Iterator[str]:
        with self.open(newline="") as file:
            yield from self._lines(file)

    def delimited(
        self, delimiter: str, *, strict: bool = True, spaced: bool = False, quotes: bool = True
    ) -> Iterator[tuple[int, list[Any]]]:
        with self.open(newline="") as file:
            reader = csv.reader(
                self._lines(file),
                delimiter=delimiter,
                strict=strict,
                skipinitialspace=spaced,
                quoting=csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE,
            )
            line = 1
            try:
                for row in reader:
                    yield line, row
                    line = reader.line_num + 1
            except csv.Error as error:
                raise self.problems.fatal(line, _csv_fault(str(error))) from None

    def json_values(self) -> Iterator[tuple[int, Any]]:
        """The elements of an array, the lines of JSON Lines, or indented objects one after another."""
        start = self.start()
        if start.startswith("["):
            return self._json_stream(in_array=True)
        return self._json_stream(in_array=False) if re.match(r"\{\s*\n", start) else self._json_lines()

    def _json_lines(self) -> Iterator[tuple[int, Any]]:
        self.check_length(quotes=False)
        with self.open() as file:
            for line, text in enumerate(self._lines(file), 1):
                if text := text.strip().removeprefix("\ufeff"):
                    try:
                        yield line, DECODER.decode(text)
                    except (ValueError, ArithmeticError, RecursionError) as error:
                        self.problems.add(line, _json_fault(error))

    def _json_stream(self, *, in_array: bool) -> Iterator[tuple[int, Any]]:
        with self.open() as file:
            text, at, line = file.read(CHUNK), 0, 1
            if in_array:
                at = text.index("[") + 1
                line += text.count("\n", 0, at)
            while True:
                gap = BETWEEN_VALUES.match(text, at)
                assert gap
                line += text.count("\n", at, gap.end())
                at = gap.end()
                if in_array and text.startswith("]", at):
                    if (text[at + 1 :] + file.read(CHUNK)).strip():
                        raise self.problems.fatal(line, "There is more text after the end of the JSON array.")
                    return
                try:
                    value, end = DECODER.raw_decode(text, at)
                except json.JSONDecodeError as error:
                    # The value may only be cut off by the end of what has been read so far.
                    cut = error.pos > len(text) - 16 or error.msg.startswith("Unterminated")
                    if cut and len(text) - at > limits.ROW_CHARACTERS:
                        raise self.problems.fatal(line, TOO_LONG) from None
                    if cut and (more := file.read(max(CHUNK, len(text) - at))):
                        text, at = text[at:] + more, 0
                        continue
                    if at == len(text) and not in_array:
                        return
                    fault = "The file ends in the middle of its JSON." if at == len(text) else None
                    line += text.count("\n", at, error.pos)
                    raise self.problems.fatal(line, fault or _json_fault(error)) from None
                except (ValueError, ArithmeticError, RecursionError) as error:
                    raise self.problems.fatal(line, _json_fault(error)) from None
                yield line, value
                line += text.count("\n", at, end)
                at = end


def _json_fault(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return TOO_DEEP
    if isinstance(error, json.JSONDecodeError):
        place = quoted(rest, 20) if (rest := error.doc[error.pos :]) else "its end"
        return f"This is not valid JSON: {error.msg.removesuffix(' at')} at {place}."
    return "A number in this JSON is too large."


def _csv_fault(error: str) -> str:
    if "field limit" in error:
        return (
            f"A cell is longer than the limit of {limits.CELL_CHARACTERS:,} characters, "
            "or its opening quote is never closed."
        )
    if "end of data" in error:
        return "A cell's opening quote is never closed."
    return 'A quoted cell has text after its closing quote. Inside quotes, write each " as "".'
