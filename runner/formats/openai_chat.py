"""OpenAI chat JSON Lines: the last assistant message is the output, and what comes before it the case."""

from collections.abc import Iterator

from evalsite.errors import Refusal
from runner.formats.chat import conversation, last_reply, reply_fields, tools_of, with_attachments
from runner.formats.records import CaseRecord, OutputRecord, Record, content_id
from runner.formats.source import Entry, Source
from runner.formats.values import list_at, name_at


def read(source: Source) -> Iterator[Record]:
    def parse(entry: Entry) -> Record:
        given = list_at(entry.value, "messages")
        messages = conversation(given)
        at = last_reply(messages)
        if not at:
            raise Refusal("The messages hold no question followed by an assistant's reply.")
        source.count("Messages after the last reply, left out", len(messages) - at - 1)
        asked, tools = messages[:at], tools_of(entry.value)
        case_id = name_at(entry.value, "case_id") or (content_id(asked, tools) if tools else "")
        model = name_at(entry.value, "model") or source.unnamed_model()
        reply = reply_fields({**given[at], **messages[at]})
        output = OutputRecord(model, repeat=source.next_repeat(case_id or content_id(asked), model), **reply)
        return Record(entry.line, with_attachments(CaseRecord(case_id, asked, tools=tools)), [output])

    return source.parse_each(source.entries(), parse)
