from grading.designs.staircases import climb
from grading.runs.lifecycle import regrade_run, resume_run, wait_for
from grading.suite_checks.admission import add_suite
from suites.cases.suite_files import Origin
from tests.running import CORRECT, graded_suite, knows, number, run_of, write_suite
from tests.scripted_server import ScriptedServer

STAIRS = {"cases": 3, "each": lambda i: {"tags": {"rung": i + 1}}, "staircase": {"grader": "correct"}}


def test_a_climb_resumes_once_a_regrade_passes_the_rung_that_stopped_it(project, tmp_path, client_for, lead):
    version = graded_suite(
        project, tmp_path, graders=[CORRECT | {"options": {"ignore_case": False}}], **STAIRS
    )
    with ScriptedServer(lambda asked: knows(asked).upper() if number(asked) == 1 else knows(asked)) as server:
        run = run_of(version, server.candidate(project))
        page = f"/p/default/runs/{run.pk}/"
        assert (climb(run).reached, climb(run).stop) == (1, "failed")
        assert resume_run(run).job_id == run.job_id
        assert ">Resume<" not in client_for(lead).get(page).text

        add_suite(project, Origin(path=write_suite(tmp_path, **STAIRS)))
        [run] = wait_for([regrade_run(run)])
        assert (climb(run).reached, climb(run).stop) == (2, None)
        assert ">Resume<" in client_for(lead).get(page).text

        [run] = wait_for([resume_run(run)])
    assert (climb(run).reached, climb(run).stop, run.valid, run.outputs.count()) == (3, "top", True, 3)
