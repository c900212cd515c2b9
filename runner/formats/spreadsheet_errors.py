"""A spreadsheet takes a reply such as "- First" for a formula, and keeps only its error. That is no model's fault."""

import re

from runner.formats.records import CaseRecord, OutputRecord
from runner.formats.source import Source

ERRORS = frozenset({"#NAME?", "#VALUE!", "#REF!", "#DIV/0!", "#ERROR!", "#N/A", "#NUM!", "#NULL!", "#SPILL!"})
ABOUT_SPREADSHEETS = re.compile(
    r"#[A-Z/0]+[!?]|#N/A|excel\b|sheet|formula|lookup|(?<![\w=])=[\w(]", re.IGNORECASE
)


def fail_if_spreadsheet_error(source: Source, case: CaseRecord, output: OutputRecord) -> bool:
    """Make such an output a failed call, unless the model may have meant it. Returns whether it did so."""
    if output.text not in ERRORS:
        return False
    about = f"{case.messages} {case.context} {case.reference}"
    if output.status or not case.messages or ABOUT_SPREADSHEETS.search(about):
        source.count(
            "Outputs such as #NAME?, kept as the model's answer though a spreadsheet may have written them"
        )
        return False
    output.error, output.text = f"The spreadsheet shows {output.text} in place of the output.", ""
    source.count(
        "Outputs that a spreadsheet replaced by an error such as #NAME?, stored as failed calls and not rated"
    )
    return True
