"""Turning an output that taught something, such as a disputed one, into a case of the next draft."""

from enum import StrEnum

from django.db import transaction

from evalsite.errors import Conflict, Refusal
from evalsite.files.yaml_files import validate
from evalsite.models.accounts import User
from evalsite.text.names import checked_name
from runner.models.runs import NO_FINAL_ANSWER, Output
from suites.cases.allowed_endpoints import allow_endpoints, allowed_endpoints
from suites.cases.drafts import next_draft, put_case
from suites.cases.spec import CaseSpec
from suites.cases.store import question_hash, unsaved_case
from suites.cases.suite_lookup import suites_of
from suites.cases.uses import record_look
from suites.models.cases import Case, Suite, SuiteVersion


class OutputUse(StrEnum):
    NONE = "none"
    REFERENCE = "reference"
    FAILURE = "failure"


def case_from_output(output: Output, disputed: bool, by: User | None, case_id: str = "") -> CaseSpec:
    """The output's case, with a tag that says how it came to be picked."""
    record_look(output.case.suite.project, [output.case], "added to a draft", by)
    case = output.case.spec()
    tags = case.tags | {"picked_from": "dispute" if disputed else "output"}
    return validate(dict(case) | {"case_id": case_id.strip() or case.case_id, "tags": tags}, CaseSpec, "case")


def add_to_draft(
    output: Output, case: CaseSpec, suite_name: str, use: str, by: User | None = None
) -> tuple[SuiteVersion, Case]:
    """A case in the draft with the same id and question is brought up to date instead."""
    source = output.case.suite
    if use != OutputUse.NONE and not output.answer.strip():
        raise Refusal("This output has no text to keep.")
    if use == OutputUse.REFERENCE and output.finish_reason == NO_FINAL_ANSWER:
        raise Refusal("This trace recorded no final answer, so it has none to keep as the reference.")
    if use == OutputUse.REFERENCE:
        case = case.model_copy(update={"reference": output.answer})
    elif use == OutputUse.FAILURE:
        notes = f"{case.notes}\n\nAn answer that is known to be wrong:\n\n{output.answer}"
        case = case.model_copy(update={"notes": notes.strip()})
    _carry_restriction(source, suite_name.strip(), by)
    draft = next_draft(source.project, suite_name)
    same_id = draft.cases.filter(key=case.case_id).first()
    if same_id and same_id.question_hash not in (
        output.case.question_hash,
        question_hash(unsaved_case(case)),
    ):
        raise Conflict(f"The draft has another case with the id {case.case_id!r}. Choose a different id.")
    return draft, put_case(draft, case, same_id)


@transaction.atomic
def _carry_restriction(source: Suite, name: str, by: User | None) -> None:
    """A copy must not go to endpoints that the original may not."""
    if (allowed := allowed_endpoints(source)) is None:
        return
    target = suites_of(source.project).filter(name=name).first()
    if target is None:
        target = Suite.objects.get_or_create(project=source.project, name=checked_name(name, "suite"))[0]
        allow_endpoints(target, allowed, by)
    elif (theirs := allowed_endpoints(target)) is None or not set(theirs) <= set(allowed):
        raise Refusal(
            f"{target} may be sent to endpoints that {source} may not. Choose another suite or a new one."
        )
