import re

import pytest
from django.utils.html import strip_tags
from playwright.sync_api import expect

from annotation.models.queues import Queue
from annotation.models.ratings import Rating
from annotation.overview import overview_of
from annotation.queues.figures.progress import status_of
from evalsite.people.links import setup_link
from tests.building import frozen_suite, imported_run
from tests.chromium import serious_findings
from tests.rating import make_queue, rate

NEW, PREVIEW = "/p/default/queues/-/new/", "/p/default/queues/-/preview/"
MODELS = ("okapi-9b", "zebra-7b")


def with_outputs(project, cases=3, models=MODELS, **fields):
    version = frozen_suite(project, cases=cases, **fields)
    for number, model in enumerate(models):
        imported_run(version, model, text=f"Reply of writer {number}, unlike {MODELS[0]}.")
    return version


def proposed(client, aim):
    """What the browser would send if nothing were changed."""
    form = client.get(f"{NEW}?aim={aim}").context["form"]
    return {field.name: field.value() for field in form if field.value() not in (None, False)}


def words(reply):
    return " ".join(strip_tags(reply.text).split())


@pytest.mark.parametrize(
    ("aim", "rubric", "cases", "finds_best"),
    [
        ("best", None, None, True),
        ("quality", "standard", 100, False),
        ("errors", "pass-or-fail", 100, False),
        ("labels", "labels", 120, False),
    ],
)
def test_each_question_makes_its_queue_and_a_preview_makes_nothing(
    aim, rubric, cases, finds_best, project, lead, client_for
):
    with_outputs(project, cases=120)
    sent = proposed(client := client_for(lead), aim) | {"labels": "billing\n\ndelivery"}
    assert "What a rater will see" in client.post(f"{PREVIEW}?aim={aim}", sent).text
    assert (Queue.objects.count(), [each.name for each in project.rubrics.all()]) == (0, ["standard"])
    assert client.post(f"{NEW}?aim={aim}", sent | {"rate": ""}).url == "/p/default/queues/demo/rate/"
    queue = Queue.objects.get()
    assert (queue.rubric and queue.rubric.name, queue.finds_best, queue.reviews) == (
        rubric,
        finds_best,
        1,
    )
    assert cases in (None, queue.sample.size)


def test_one_person_finishes_alone_and_a_team_reviews_twice(project, lead, client_for, request):
    with_outputs(project, cases=2)
    client = client_for(lead)
    client.post(NEW, proposed(client, ""))
    queue = Queue.objects.get()
    assert overview_of(project, "lead").next_step.title == "Finish rating demo"
    for _ in range(2):
        rate(lead, queue, choice="left")
    assert (status_of(queue).settled, overview_of(project, "lead").next_step.title) == (2, "Decide")
    request.getfixturevalue("ana")
    assert proposed(client, "").items() >= {"name": "demo 2", "reviews": 2, "disputes": "together"}.items()


def test_a_refused_queue_leaves_no_new_rubric(project, lead, client_for):
    with_outputs(project)
    sent = proposed(client := client_for(lead), "errors") | {"where": "language=fr"}
    for address in (PREVIEW, NEW):
        assert "No case has the tag" in client.post(f"{address}?aim=errors", sent).text
    assert not project.rubrics.filter(name="pass-or-fail").exists()


def test_the_preview_does_not_tell_whose_output_it_shows(project, lead, client_for):
    with_outputs(project)
    sent = proposed(client := client_for(lead), "quality")
    pages = [client.post(f"{PREVIEW}?aim=quality", sent | {"models": model}).text for model in MODELS]
    assert pages[0] == pages[1]
    assert "Reply of writer" in pages[0]
    assert not re.search("okapi|zebra", pages[0])


def test_the_preview_shows_no_hidden_holdout(project, lead, client_for):
    version = with_outputs(project, tags=lambda i: {"split": "secret" if i else "open"})
    type(version).objects.filter(pk=version.pk).update(spec={"hidden_splits": ["secret"]})
    client = client_for(lead)
    assert set(re.findall(r"Question \d", client.post(PREVIEW, proposed(client, "")).text)) == {"Question 0"}


def test_the_hours_are_guessed_until_raters_have_been_timed(project, lead, ana, client_for):
    queue = make_queue(project, cases=10, models=MODELS)
    sent = proposed(client := client_for(lead), "best")
    # 20 outputs × 2.2 ratings, each of (11 + 19 characters) ÷ 18 + 2 criteria × 5 seconds.
    assert "Up to 9 minof rating in all 44ratings 10cases At 12 s" in words(client.post(PREVIEW, sent))
    for _ in range(10):
        rate(ana, queue)
    Rating.objects.update(seconds=360)
    assert "Up to 4.4 hof rating in all 44ratings" in words(client.post(PREVIEW, sent))
    assert "Up to 2 hof rating in all 20ratings" in words(client.post(PREVIEW, sent | {"budget_hours": 2}))
    assert "A gap of 0.5, on the overall score" in words(client.post(PREVIEW, sent | {"gap": 0.5}))


@pytest.mark.slow
def test_one_person_rates_a_spreadsheet_on_an_empty_site_in_eight_clicks(transactional_db, visit, work):
    page, clicks = visit(None, re.search("/link/.*", setup_link())[0]), []

    def click(target):
        clicks.append(target)
        target.click()

    def type_in(label, *texts):
        """The page puts the cursor in the first box, so typing takes no click."""
        expect(page.get_by_label(label, exact=True)).to_be_focused()
        for text in texts:
            page.keyboard.type(text)
            page.keyboard.press("Tab")

    type_in("Your name", "root", "a long enough phrase", "a long enough phrase")
    click(page.get_by_role("button", name="Create and sign in"))
    type_in("Name", "sums")
    click(page.get_by_role("button", name="Create"))
    with page.expect_file_chooser() as chooser:
        click(page.get_by_label("Choose a file of outputs"))
    sheet = b"Question,Model,Answer\nWhat is 2+2?,zebra-7b,Four.\nWhat is 2+2?,okapi-9b,Five.\n"
    chooser.value.set_files({"name": "sums.csv", "mimeType": "text/csv", "buffer": sheet})
    click(page.get_by_role("button", name="Import", exact=True))
    page.get_by_role("button", name="Cancel").wait_for()
    work()
    click(page.get_by_role("link", name="Make a queue"))
    expect(page.get_by_role("complementary", name="Preview")).to_contain_text("Four.")
    assert serious_findings(page) == []
    click(page.get_by_role("button", name="Make it and start rating"))
    click(page.locator("#rating label").first)
    click(page.get_by_role("button", name="Submit"))
    expect(page.get_by_text("1 rated")).to_be_visible()
    assert (len(clicks), status_of(Queue.objects.get()).settled) == (8, 1)


def test_the_proposed_name_tells_raters_of_no_model(project, lead, client_for):
    with_outputs(project, models=["zebra-7b"], name="zebra-7b_replies")
    assert proposed(client_for(lead), "quality")["name"] == "outputs"
