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

    def imported(cells, raters=("simulated",) * 10, command=("queue", "import", "q")):
        keys = run.outputs.values_list("case__key", flat=True)
        rows = [f"{key},m,{rater},{cell}" for key, rater, cell in zip(keys, raters, cells, strict=True)]
        (file := tmp_path / "r.csv").write_text("\n".join(["case_id,model,rater,faults", *rows]))
        cli(*command, file)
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


def test_one_raters_brackets_do_not_explain_anothers_blanks(import_cells):
    with pytest.raises(CommandError, match="blank in 7 of 8 rows by the rater of line 5"):
        import_cells(["[]"] * 2 + ["rude"] + [""] * 7, raters="aabbbbbbbb")


def test_a_judges_file_is_held_to_the_same_rule(import_cells, cli):
    command = ("judge", "import", "--suite", "demo", "--rubric", "faults")
    with pytest.raises(CommandError, match="faults is blank in 8 of 10 rows"):
        import_cells(["rude"] * 2 + [""] * 8, command=command)
    assert not cli("judge", "list", "--json")["judges"]
