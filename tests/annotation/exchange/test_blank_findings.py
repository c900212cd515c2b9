import pytest
from django.core.management import CommandError

from annotation.models.ratings import Rating
from tests.building import frozen_suite, imported_run

RUBRIC = "{name: faults, criteria: [{name: faults, type: multi_choice, options: [rude, wrong]}]}"


@pytest.fixture
def import_cells(project, cli, tmp_path):
    run = imported_run(frozen_suite(project, cases=10), "m")
    (rubric := tmp_path / "faults.yaml").write_text(RUBRIC)
    cli("rubric", "add", rubric)
    cli("queue", "create", "q", "--suite", "demo", "--rubric", "faults", "--reviews", 1)

    def imported(cells):
        keys = run.outputs.values_list("case__key", flat=True)
        rows = [f"{key},m,simulated,{cell}" for key, cell in zip(keys, cells, strict=True)]
        (file := tmp_path / "r.csv").write_text("\n".join(["case_id,model,rater,faults", *rows]))
        cli("queue", "import", "q", file)
        return cli("queue", "scores", "q", "--json")["models"][0]["shares"]["faults"]["rude"]["value"]

    return imported


def test_many_blanks_that_may_mean_no_fault_are_refused(import_cells):
    with pytest.raises(CommandError, match="faults is blank in 8 of 10 rows"):
        import_cells(["rude"] * 2 + [""] * 8)
    assert not Rating.objects.exists()


@pytest.mark.parametrize(
    ("others", "share"),
    [(["[]"] * 8, 0.2), (["null"] * 8, 1), (["[]"] * 2 + [""] * 6, 0.5), (["wrong"] * 6 + [""] * 2, 0.25)],
)
def test_a_file_that_leaves_no_doubt_is_read(others, share, import_cells):
    assert import_cells(["rude"] * 2 + others) == pytest.approx(share)
