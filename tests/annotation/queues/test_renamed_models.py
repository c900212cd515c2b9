import re

import pytest

from annotation.rating.blinding import names_hider
from annotation.sessions.creation import SessionPlan, create_session
from runner.registry.candidates import add_model, change_model
from tests.rating import make_queue, rate


@pytest.mark.parametrize("pairwise", [False, True])
def test_a_queues_pages_show_a_renamed_model_by_its_new_name(
    project, engineer, ana, ben, client_for, pairwise
):
    model = add_model(project, "zebra", base_url="http://127.0.0.1:1/v1", model="m")
    queue = make_queue(project, models=("okapi", "zebra"), pairwise=pairwise)
    for rater, side in ((ana, "tie"), (ben, "tie")):
        for _ in range(queue.items.count()):
            rate(rater, queue, choice=side if pairwise else None)
    item = queue.items.filter(**{f"{queue.sides[-1]}__run__model": "zebra"}).get()
    browser = client_for(engineer)
    browser.get("/p/default/queues/q/")
    change_model(model, name="quagga")
    for path in ("", "differences/", "items/", "scores/", "items/?model=zebra", f"items/{item.pk}/"):
        text = re.sub("<[^>]*>", " ", browser.get(f"/p/default/queues/q/{path}").text)
        assert text.count("quagga (was zebra)") == text.count("zebra") > 0, path


def test_forms_offer_a_renamed_model_by_its_new_name(project, engineer, client_for, cli):
    model = add_model(project, "zebra", base_url="http://127.0.0.1:1/v1", model="m")
    suite = make_queue(project, models=("okapi", "zebra"), pairwise=True).drawn.version.suite
    cli("queue", "create", "one", "--suite", suite.name, "--rubric", "standard", "--models", "okapi")
    change_model(model, name="quagga")
    for path in ("-/new/", "one/extend/"):
        text = re.sub("<[^>]*>", " ", client_for(engineer).get(f"/p/default/queues/{path}").text)
        assert text.count("quagga (was zebra)") == text.count("zebra") > 0, path


@pytest.mark.parametrize("pairwise", [False, True])
def test_a_models_new_name_is_masked_in_what_people_write(project, ana, ben, pairwise):
    model = add_model(project, "zebra-7b", base_url="http://127.0.0.1:1/v1", model="m")
    queue = make_queue(project, models=("okapi-9b", "zebra-7b"), pairwise=pairwise)
    session = create_session(project, SessionPlan("s", "q", None if pairwise else "replies", pairwise))
    change_model(model, name="quagga-2")
    for each in (queue, session.queue):
        assert names_hider(each, each.items.first())("Typical quagga-2.") == "Typical [name]."
