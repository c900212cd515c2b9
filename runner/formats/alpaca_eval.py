"""AlpacaEval's model_outputs.json. It has no ids, so models pair by instruction."""

from collections.abc import Iterator

from evalsite.errors import Refusal
from runner.formats.chat import user_message
from runner.formats.records import CaseRecord, OutputRecord, Record
from runner.formats.source import Entry, Source
from runner.formats.values import name_at, short_tags, text_at


def read(source: Source) -> Iterator[Record]:
    def parse(entry: Entry) -> Record:
        row = entry.value
        if not text_at(row, "instruction") or "output" not in row:
            raise Refusal("The entry needs an instruction and an output.")
        case = CaseRecord(
            messages=user_message(text_at(row, "instruction")),
            context=text_at(row, "input"),
            tags=short_tags({"dataset": row.get("dataset")}),
        )
        model = name_at(row, "generator") or source.unnamed_model()
        return Record(entry.line, case, [OutputRecord(model, text_at(row, "output"))])

    return source.parse_each(source.entries(), parse)
