import csv
import io
import re

import pytest

from grading.reports.views import VIEWS
from runner.models.runs import Run
from tests.reporting import (
    ODD,
    invalid_run,
)


def test_exports(version, cli, tmp_path):
    cli("report", "export", "--suite", "demo", "--output", tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text()
    assert all(f"<h2>{title}</h2>" in page for title in VIEWS.values())
    assert {link[:18] for link in re.findall(r'(?:src|href)="([^"]*)', page)} == {"data:image/svg+xml"}

    rows = list(csv.DictReader(io.StringIO(cli("report", "export", "--suite", "demo", "--format", "csv"))))
    assert [(row["model"], row["quality"]) for row in rows if row["value"] == "chat"] == [
        ("big", "5.0"),
        ("'" + ODD, "2.5"),
    ]
    assert cli("report", "export", "--suite", "demo", "--json")["ledger_head"] == rows[0]["ledger_head"] != ""

    (card,) = cli("report", "card", "--suite", "demo", "--model", ODD, "--json")["cards"]
    assert (card["suite_version"], card["overall"]["value"], card["latency_ms"]["p50"]) == ("1", 1.25, 100)
    assert card["categories"]["dimension"]["coding"]["value"] == 0


@pytest.mark.parametrize("format", ["json", "csv", "html"])
def test_the_aggregate_form_names_no_case_customer_or_machine(version, cli, format):
    invalid_run(version, "broken")
    Run.objects.update(hardware="secret-host")
    export = ("report", "export", "--suite", "demo", "--format", format)
    assert "secret" in cli(*export).lower()
    shared = cli(*export, "--aggregate")
    assert "coding" in shared
    assert not re.search("secret|private words|Question \\d", shared, re.IGNORECASE)
