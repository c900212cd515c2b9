"""lm-evaluation-harness samples: a row for each document and filter, with the model named in another file."""

import re
from collections.abc import Iterator

from evalsite.errors import Refusal
from evalsite.tables.cells import as_name
from runner.formats.chat import user_message
from runner.formats.records import CaseRecord, OutputRecord, Record, Score
from runner.formats.source import Entry, Source
from runner.formats.values import dig, list_at, name_at, number_at, object_at, text_at

FILE_NAME = re.compile(r"samples_(?P<task>.+)_(?P<date>\d{4}-\d\d-\d\dT[\d.-]+)\.jsonl")


def read(source: Source) -> Iterator[Record]:
    named = FILE_NAME.fullmatch(source.name)
    results = source.options.companion
    if results is None and named:
        beside = source.path.with_name(f"results_{named['date']}.json")
        results = beside if beside.is_file() else None
    model = name_at(source.open_companion(results).document(), "model_name") if results else ""
    model = model or source.unnamed_model()

    def parse(entry: Entry) -> Record:
        row = entry.value
        request = object_at(row, "arguments", "gen_args_0")
        replies = list_at(row, "resps", 0)
        if not replies or not all(isinstance(reply, str) for reply in replies):
            raise source.problems.fatal(
                entry.line, "The task scores log-likelihoods, so there is no generated text to rate."
            )
        # Every task numbers its documents from 0, so the task's name keeps them apart in one suite.
        case = CaseRecord(
            as_name(f"{named['task']}/{name_at(row, 'doc_id')}" if named else dig(row, "doc_id")),
            user_message(text_at(request, "arg_0") or text_at(row, "arguments", 0, 0)),
            reference=text_at(row, "target"),
        )
        if not case.messages[0]["content"]:
            raise Refusal("The row has no prompt in its arguments.")
        filtered = "" if (name := name_at(row, "filter")) in ("", "none") else f",{name}"
        metrics = list_at(row, "metrics") or [
            key for key in row if key not in ("doc_id", "target") and number_at(row, key) is not None
        ]
        answer = text_at(row, "filtered_resps", 0) if filtered else ""
        scores = [
            Score(name_at(f"{metric}{filtered}"), number_at(row, str(metric)), answer) for metric in metrics
        ]
        if len(replies) > 1:
            source.warn("Each document has several replies. Its scores are kept with the first.")
        outputs = [
            OutputRecord(model, text_at(reply), repeat=repeat, scores=scores if repeat == 1 else [])
            for repeat, reply in enumerate(replies, 1)
        ]
        return Record(entry.line, case, outputs)

    return source.parse_each(source.entries(), parse)
