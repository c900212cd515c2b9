"""Which reader a file needs."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

import ijson

from evalsite.errors import Refusal
from evalsite.tables.columns import fold
from evalsite.tables.problems import quoted
from evalsite.tables.text_files import TextFile
from evalsite.tables.workbooks import is_workbook
from runner.formats import (
    alpaca_eval,
    arena,
    inspect_log,
    label_studio,
    lm_eval,
    openai_batch,
    openai_chat,
    promptfoo,
    sheet,
)
from runner.formats.records import Record
from runner.formats.source import Source


@dataclass(frozen=True)
class Format:
    name: str
    title: str
    read: Callable[[Source], Iterator[Record]]
    signs: tuple[tuple[str, ...], ...] = ()
    """The file is of this format if its first JSON object has all the keys of any one sign."""


FORMATS = {
    format.name: format
    for format in (
        Format("table", "Table, one output a row", sheet.read),
        Format("wide", "Table, one column a model", sheet.read),
        Format(
            "openai-batch",
            "OpenAI Batch output",
            openai_batch.read,
            (("custom_id", "response", "error"), ("custom_id", "response.status_code")),
        ),
        Format("inspect", "Inspect AI log", inspect_log.read, (("eval.task", "eval.model"),)),
        Format(
            "promptfoo",
            "promptfoo results",
            promptfoo.read,
            (("evalId", "results"), ("results.version",), ("results.item.promptIdx",)),
        ),
        Format("lm-eval", "lm-evaluation-harness samples", lm_eval.read, (("doc_id", "doc", "arguments"),)),
        Format(
            "label-studio",
            "Label Studio export",
            label_studio.read,
            (("data", "annotations"), ("data", "completions")),
        ),
        Format("arena", "Chatbot Arena battles", arena.read),
        Format(
            "alpaca-eval", "AlpacaEval outputs", alpaca_eval.read, (("instruction", "output", "generator"),)
        ),
        Format("openai-chat", "OpenAI chat JSON Lines", openai_chat.read, (("messages.item",),)),
    )
}
OUTPUT_HEADINGS = {fold(name) for name in (sheet.OUTPUT.name, *sheet.OUTPUT.synonyms, "output_attachments")}
UNREADABLE = {
    b"PAR1": "a Parquet file. Convert it to JSON Lines",
    b"\x1f\x8b": "compressed with gzip. Unpack it",
    b"%PDF": "a PDF, not a table. List it in a table's attachments column",
}


def recognise(source: Source) -> Format:
    if chosen := source.options.format:
        if chosen not in FORMATS:
            raise Refusal(f"{quoted(chosen)} is not a format. Use one of {', '.join(FORMATS)}.")
        return FORMATS[chosen]
    with source.path.open("rb") as file:
        start = file.read(4)
    for signature, what in UNREADABLE.items():
        if start.startswith(signature):
            raise Refusal(f"{source.name} is {what}.")
    if inspect_log.is_archive(source):
        return FORMATS["inspect"]
    keys = set() if is_workbook(source.path) else _first_keys(source)
    if {"custom_id", "url", "body"} <= keys:
        raise Refusal(
            f"{source.name} is a batch's request file. Import the batch's output file, "
            "and add this one with --requests (on the upload page: Second file)."
        )
    if {"results", "configs", "n-shot"} <= keys:
        raise Refusal(
            f"{source.name} is lm-evaluation-harness's summary, which holds no outputs. "
            "Import the samples file that --log_samples writes beside it."
        )
    found = next(
        (f.name for f in FORMATS.values() if any(keys.issuperset(sign) for sign in f.signs)), "table"
    )
    mapped = bool(source.options.mapping or source.options.model_columns)
    if found == "openai-chat" and (mapped or OUTPUT_HEADINGS & set(map(fold, keys))):
        found = "table"
    if found == "alpaca-eval" and (mapped or "case_id" in keys):
        found = "table"
    if found == "table" and not source.options.model_columns and arena.has_battles(source):
        found = "arena"
    return FORMATS[found]


def _first_keys(source: Source) -> set[str]:
    """The key paths in the file's first JSON object, as far as its opening shows them."""
    text = TextFile(source.path, source.options.encoding, source.problems)
    if not text.start().startswith(("{", "[")):
        return set()
    with text.open() as file:
        opening = file.read(4_000_000).lstrip("[ \t\r\n").encode()
    keys = set()
    with suppress(ijson.JSONError, ValueError, ArithmeticError):
        for path, event, _ in islice(ijson.parse(opening, buf_size=1024), 100_000):
            keys.add(path)
            if (not path and event == "end_map") or len(path) > 2000:
                break
    return keys


def read_records(source: Source, format: Format) -> Iterator[Record]:
    """The file's records, under the model's name that the user gave, if any."""
    given, named = source.options.model.strip(), set()
    for record in format.read(source):
        if given:
            named |= {output.model for output in record.outputs} - {"", source.options.model}
            if len(named) > 1:
                raise Refusal(
                    f"{source.name} holds several models ({', '.join(map(quoted, sorted(named)))}), "
                    "so --model cannot name them. Leave it out."
                )
            record = replace(record, outputs=[replace(output, model=given) for output in record.outputs])
        yield record
