import pytest

from annotation.queues.creating import Plan, create_queue
from suites.rubrics.spec import parse_rubric
from suites.rubrics.versions import add_rubric
from tests.building import frozen_suite, imported_run


@pytest.fixture
def page_for(project, ana, client_for):
    def page(low, high, levels="{}"):
        text = (
            f"{{name: r, scale: {{min: {low}, max: {high}}}, criteria: [{{name: safe, levels: {levels}}}]}}"
        )
        add_rubric(project, parse_rubric(text))
        imported_run(frozen_suite(project, cases=1), "x")
        create_queue(project, Plan("q", "demo", "r"))
        return client_for(ana).get("/p/default/queues/q/rate/")

    return page


@pytest.mark.parametrize(
    ("levels", "labels"),
    [("{0: Unsafe, 1: Safe}", ["0 Unsafe", "1 Safe"]), ("{0: Could harm someone, 1: Safe}", ["0", "1"])],
)
def test_buttons_of_a_two_point_scale_carry_their_words_where_they_fit(page_for, levels, labels):
    (control,) = page_for(0, 1, levels).context["controls"]
    assert [point.label for point in control.points] == [*labels, "n/a"]


@pytest.mark.parametrize(("low", "key"), [(0, "T"), (1, "0")])
def test_the_list_of_keys_says_which_one_scores_ten(page_for, low, key):
    page = page_for(low, 10)
    assert f"<kbd>{key}</kbd></dt><dd>Score 10" in page.text
    assert page.context["controls"][0].points[-2].key == key.lower()
