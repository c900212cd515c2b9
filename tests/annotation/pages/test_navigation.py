import re

import pytest

from evalsite.people.roles import create_project, set_role


def tabs(reply):
    return re.findall(r">([^<]+)</a>", "".join(re.findall(r"<nav.*?</nav>", reply.text, re.DOTALL)))


def marked(reply):
    return re.findall(r'aria-current="page">([^<]+)<', reply.text)


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("", ["équipe 1"]),
        ("queues/{queue}/", ["Queues", "Overview"]),
        ("queues/{queue}/items/{item}/", ["Queues", "Items"]),
        ("suites/{suite}/cases/", ["Suites", "Cases"]),
        ("runs/{run}/outputs/", ["Runs", "Outputs"]),
        ("reports/", ["Reports", "Reports"]),
        ("reports/-/alerts/", ["Reports", "Alerts"]),
    ],
)
def test_one_tab_in_each_bar_is_marked(path, expected, project, queue, engineer, client_for):
    project.name = "équipe 1"
    project.save()
    item = queue.items.first()
    path = path.format(queue=queue, item=item.pk, suite=queue.sample.version.suite, run=item.output.run_id)
    assert marked(client_for(engineer).get(f"/p/{project}/{path}")) == expected


def test_a_tab_is_offered_only_to_those_who_may_open_it(project, queue, lead, engineer, ana, client_for):
    page = f"/p/{project}/queues/{queue}/"
    assert set(tabs(client_for(lead).get(page))) - set(tabs(client_for(engineer).get(page))) == {"Raters"}
    assert tabs(client_for(ana).get(f"{page}history/")) == ["All", "Where you were overruled"]


def test_an_engineer_chooses_a_project_only_when_there_is_a_choice(project, engineer, client_for):
    client = client_for(engineer)
    assert client.get("/").url == f"/p/{project}/"
    set_role(create_project("second"), engineer, "engineer")
    assert 'href="/p/second/"' in client.get("/").text
