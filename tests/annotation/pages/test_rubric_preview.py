import pytest
from playwright.sync_api import expect

from suites.rubrics.spec import parse_rubric
from suites.rubrics.starters import STARTERS, starter
from suites.rubrics.versions import add_rubric, rubric_named
from tests.chromium import serious_findings

NEW, PREVIEW = "/p/default/rubrics/-/new/", "/p/default/rubrics/-/preview/"


def test_the_preview_draws_what_is_typed_so_far_or_says_what_is_wrong(project, lead, ana, client_for):
    form = {"lowest": "1", "highest": "3", "0-name": "", "0-description": "<b>Kind", "1-name": "c"}
    page = client_for(lead).post(PREVIEW, form | {"1-type": "checklist"}).text
    assert page.count('name="score:Criterion 1"') == 4
    assert "&lt;b&gt;Kind" in page
    assert "Gives the limit of 30 days" in page
    assert "must rise" in client_for(lead).post(PREVIEW, form | {"highest": "0"}).text
    assert client_for(ana).post(PREVIEW, form).status_code in (403, 404)
    assert client_for(lead).get(f"{NEW}?start=../standard").status_code == 404
    assert not project.rubrics.exclude(name="standard").exists()


@pytest.mark.slow
def test_each_starter_is_previewed_and_saved_unchanged(visit, project, lead):
    page = visit(lead, NEW)
    page.fill("#name-0", "kindness")
    expect(page.locator("#preview legend")).to_have_text("Kindness")
    page.select_option("#type-0", "checklist")
    expect(page.locator("#preview [type=checkbox]")).to_have_count(3)
    for name, title in STARTERS.items():
        page.goto(NEW)
        page.get_by_role("link", name=title).click()
        expect(page.locator("#preview .criterion")).to_have_count(len(starter(name).criteria))
        assert serious_findings(page) == []
        page.get_by_role("button", name="Save").click()
        page.get_by_text("Saved as version 1").wait_for()
        assert rubric_named(project, name).spec.model_dump() == starter(name).model_dump()


@pytest.mark.slow
def test_trying_another_subject_or_type_loses_nothing_that_was_typed(visit, project, lead):
    rubric = parse_rubric(
        """
        name: r
        scale: {min: 1, max: 3}
        criteria:
          - {name: accuracy, levels: {1: 'Says "no" <b>', 3: Right}, better: lower}
          - {name: topic, type: choice, options: [billing, refunds]}
          - {name: errors, type: spans, options: [grammar, style]}
          - {name: critique, type: text, required: true}
        """
    )
    add_rubric(project, rubric, lead)
    page = visit(lead, "/p/default/rubrics/r/edit/")

    def choose(select, *values):
        for value in values:
            page.select_option(select, value)
            expect(page.locator(f"{select} option[selected]")).to_have_attribute("value", value)

    choose("#subject", "pair", "output")
    choose("#type-0", "text", "yes_no", "scale")
    page.get_by_role("button", name="Save").click()
    page.get_by_text("Nothing had changed").wait_for()

    page.goto("/p/default/rubrics/r/edit/")
    choose("#subject", "case", "output")
    choose("#type-2", "spans")
    choose("#type-1", "multi_choice")
    page.fill("[name='1-options']", "billing\nreturns")
    choose("#type-1", "choice")
    page.uncheck("[name='3-required']")
    choose("#subject", "pair", "output")
    page.get_by_role("button", name="Save").click()
    page.get_by_text("Saved as version 2").wait_for()
    _, topic, errors, critique = rubric_named(project, "r").spec.criteria
    assert (topic.options, errors.options) == (("billing", "returns"), ("grammar", "style"))
    assert not critique.required


@pytest.mark.parametrize("history", ["{", "[1]", '{"scale": 1}', '{"unknown": {}}'])
def test_a_broken_history_of_types_does_not_stop_a_save(project, lead, client_for, history):
    form = {"name": "r", "lowest": "1", "highest": "3", "0-name": "c", "0-history": history, "action": "save"}
    assert "Saved as version 1" in client_for(lead).post(NEW, form, follow=True).text
