import pytest
from playwright.sync_api import expect

from annotation.models.sessions import Remark
from annotation.sessions.creation import SessionPlan, create_session, finish
from annotation.sessions.reveal import reveal
from tests.building import member
from tests.chromium import serious_findings
from tests.rating import make_queue, rate

pytestmark = pytest.mark.slow
SESSION = "/p/default/sessions/s/"
REMARK = "Add to the discussion"


@pytest.fixture
def session(transactional_db, project, lead, ana, ben):
    make_queue(project, cases=3, models=("zebra-7b", "okapi-9b"), pairwise=True)
    return create_session(project, SessionPlan("s", "q", pairwise=True, items=3, seed=1))


@pytest.fixture
def other_lead(project):
    return member(project, "other", "lead")


def show(session, number):
    reveal(session, [session.queue.items.get(position=number - 1).pk])


def on_item(page, number):
    expect(page.get_by_role("heading", name=f"s: item {number}")).to_be_visible()


def vote(page):
    expect(page.locator(".now")).to_be_visible()
    page.keyboard.type("1\n")


def test_the_room_waits_for_whoever_is_writing_and_keeps_what_they_leave(session, lead, ana, visit):
    show(session, 1)
    page, desk = visit(ana, f"{SESSION}room/"), visit(lead, f"{SESSION}room/")
    page.get_by_label(REMARK).fill("Half a thought")
    desk.get_by_label("Both bad").check()
    desk.get_by_label("Reason").fill("Neither answers.")
    desk.get_by_role("button", name="Reveal item 2").click()
    on_item(desk, 2)
    expect(desk.get_by_label("Reason")).to_have_value("")
    expect(page.get_by_text("The lead has moved on")).to_be_visible()
    expect(page.get_by_label(REMARK)).to_have_value("Half a thought")
    assert serious_findings(page) == []

    page.get_by_role("link", name="Go to item 2").click()
    on_item(page, 2)
    expect(page.get_by_label(REMARK)).to_have_value("")
    desk.get_by_label("Show item 1").click()
    expect(page.get_by_label(REMARK)).to_have_value("Half a thought")
    expect(desk.get_by_text("not saved yet")).to_be_visible()
    desk.get_by_role("button", name="Save the reference").click()
    expect(desk.get_by_text("this is now a gold item")).to_be_visible()
    expect(desk.get_by_text("not saved yet")).to_be_hidden()
    expect(page.locator("tr.reference")).to_contain_text("Both bad")

    page.get_by_role("button", name="Send").dblclick()
    expect(page.get_by_role("log")).to_contain_text("Half a thought")
    show(session, 3)
    on_item(page, 3)
    show(session, 1)
    on_item(page, 1)
    expect(page.get_by_label(REMARK)).to_have_value("")
    assert Remark.objects.get().item.position == 0
    finish(session)
    expect(page.get_by_text("This session has finished.")).to_be_visible()


def test_signed_out_in_the_room_a_person_is_told_and_loses_no_remark(session, ana, visit):
    ana.set_password("a long phrase")
    ana.save()
    show(session, 1)
    page = visit(ana, f"{SESSION}room/")
    page.context.clear_cookies(name="sessionid")
    expect(page.get_by_text("You have been signed out")).to_be_visible()
    page.get_by_label(REMARK).fill("Still here?")
    page.keyboard.press("Enter")
    expect(page.get_by_text("That was not sent")).to_be_visible()

    tab = page.context.new_page()
    tab.goto(f"{SESSION}room/")
    tab.get_by_label("Name").fill("ana")
    tab.get_by_label("Password").fill("a long phrase")
    tab.keyboard.press("Enter")
    expect(tab.get_by_label(REMARK)).to_have_value("Still here?")
    expect(page.get_by_text("That was not sent")).to_be_hidden()
    page.get_by_role("button", name="Send").click()
    expect(page.get_by_role("log")).to_contain_text("Still here?")


def test_voting_again_opens_the_chosen_pair_as_the_room_shows_it(session, ana, visit):
    page = visit(ana, f"{SESSION}rate/")
    for number in (1, 2, 1):
        show(session, number)
        page.goto(f"{SESSION}room/")
        texts = page.get_by_text("of writer").all_text_contents()
        page.get_by_role("button", name="Vote again").click()
        expect(page.get_by_text(f"You are voting again on item {number}")).to_be_visible()
        assert page.get_by_text("of writer").all_text_contents() == texts != []
    page.goto(f"{SESSION}room/")
    page.get_by_role("button", name="Rate your 1 remaining").click()
    vote(page)
    on_item(page, 1)
    assert session.queue.participants.get(rater__user=ana).ratings.get().item.position == 2


def test_a_vote_just_after_reveal_or_finish_is_told_what_became_of_it(session, ana, visit):
    page = visit(ana, f"{SESSION}rate/")
    show(session, 1)
    vote(page)
    expect(page.get_by_text("The lead revealed item 1 before your vote arrived")).to_be_visible()
    finish(session)
    vote(page)
    expect(page.get_by_text("finished the session before your vote on item 2 arrived")).to_be_visible()


def test_the_warning_before_reveal_all_has_the_counts_of_the_click(session, lead, ana, ben, visit):
    desk = visit(lead, SESSION)
    for rater in (ana, ana, ana, ben):
        rate(rater, session.queue, choice="left")
    with desk.expect_event("dialog") as asked:
        desk.get_by_role("button", name="Reveal all").click()
    assert asked.value.message.endswith("as first votes. ben has rated 1 of 3.")
    asked.value.dismiss()
    assert not session.queue.items.exclude(revealed_at=None).exists()
    desk.on("dialog", lambda dialog: dialog.accept())
    desk.get_by_role("button", name="Reveal all").click()
    expect(desk.get_by_role("heading", name="Votes")).to_be_visible()


def test_the_second_lead_to_save_a_reference_in_the_room_is_stopped_once(session, lead, other_lead, visit):
    show(session, 1)
    first, second = (visit(each, f"{SESSION}room/") for each in (lead, other_lead))
    for desk, reason in ((first, "Mine."), (second, "No, mine.")):
        desk.get_by_label("Both bad").check()
        desk.get_by_label("Reason").fill(reason)
    first.get_by_role("button", name="Save the reference").click()
    expect(first.get_by_text("this is now a gold item")).to_be_visible()
    second.get_by_role("button", name="Save the reference").click()
    expect(second.get_by_text("someone changed the reference score")).to_be_visible()
    assert session.queue.project.gold.get().reason == "Mine."
    second.get_by_role("button", name="Save the reference").click()
    expect(second.get_by_text("this is now a gold item")).to_be_visible()
    assert session.queue.project.gold.get().reason == "No, mine."


def held_poll(page):
    """The page's next poll, which goes on only when the test lets it."""
    held = []
    page.route(lambda url: "stamp=" in url, lambda route: held.append(route), times=1)
    while not held:
        page.wait_for_timeout(50)
    return held[0]


@pytest.mark.parametrize("comes_back_by", ["signing in elsewhere", "following"])
def test_a_restored_reference_does_not_replace_one_saved_meanwhile(
    session, lead, other_lead, visit, comes_back_by
):
    show(session, 1)
    desk = visit(lead, f"{SESSION}room/")
    desk.get_by_label("Both bad").check()
    desk.get_by_label("Reason").fill("Begun first.")
    if comes_back_by == "following":
        show(session, 2)
        desk.get_by_role("link", name="Go to item 2").click()
        on_item(desk, 2)
    other = visit(other_lead, f"{SESSION}room/?item={session.queue.items.get(position=0).pk}")
    other.get_by_label("Both bad").check()
    other.get_by_label("Reason").fill("Saved first.")
    other.get_by_role("button", name="Save the reference").click()
    expect(other.get_by_text("this is now a gold item")).to_be_visible()
    if comes_back_by == "following":
        show(session, 1)
    else:
        with desk.expect_event("load"):
            visit(lead)
    expect(desk.get_by_label("Reason")).to_have_value("Begun first.")
    desk.get_by_role("button", name="Save the reference").click()
    expect(desk.get_by_text("someone changed the reference score")).to_be_visible()
    assert session.queue.project.gold.get().reason == "Saved first."
    desk.reload()
    desk.get_by_role("button", name="Save the reference").click()
    expect(desk.get_by_text("this is now a gold item")).to_be_visible()
    assert session.queue.project.gold.get().reason == "Begun first."


def test_a_poll_that_left_before_a_score_was_chosen_does_not_take_the_form_away(session, lead, visit):
    show(session, 1)
    desk = visit(lead, f"{SESSION}room/")
    poll = held_poll(desk)
    desk.get_by_label("Both bad").check()
    show(session, 2)
    poll.continue_()
    expect(desk.get_by_role("link", name="Go to item 2")).to_be_visible()
    on_item(desk, 1)
    expect(desk.get_by_label("Both bad")).to_be_checked()
