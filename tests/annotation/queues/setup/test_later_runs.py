"""Queues that go on with a model's later run."""

import math

import pytest

from annotation.assignments.claims import claim
from annotation.assignments.submission import own_assignment, submit
from annotation.exchange.rating_import import import_ratings
from annotation.jobs.queues import start_following
from annotation.judge_calibration.merged_outputs import merged_outputs
from annotation.queues.figures.over_time import over_time
from annotation.queues.figures.progress import status_of
from annotation.queues.figures.standings import ranking_of, scores_of
from annotation.queues.setup.creation import build
from annotation.queues.setup.extension import cases_on_offer, draft_extension
from annotation.queues.setup.later_runs import replaced_runs
from annotation.rating.answers import Entry
from evalsite.errors import Refusal
from grading.monitoring.trends import trends
from grading.policy.versions import current_spec, policy_named
from grading.reports.compute.baselines import change_from, scored_alone
from grading.reports.compute.cached_report import live_report
from grading.reports.decisions.gate import GateLimits, gate
from grading.reports.load.selection import Scope
from grading.reports.present.outputs import Cut, OutputList
from runner.models.runs import Output, Run
from runner.outputs.run_rows import add_run
from tests.growing import again, in_report, keys, rate_all
from tests.rating import rate


def figures(queue):
    """The queue's own, the report's and the gate's."""
    [own], project = scores_of(again(queue)).models, queue.project
    gated = scored_alone(Run.objects.latest("pk"), current_spec(project), Scope("s"))
    return [own.overall.value, in_report(project).quality.adjusted.value, gated.quality.adjusted.value]


def executed(version, temperature=0):
    """A finished run whose every answer is new."""
    run = add_run(
        version=version,
        model="x",
        origin="executed",
        state="done",
        fingerprint=f"t{temperature}",
        configuration={"temperature": temperature},
    )
    Output.objects.bulk_create(
        Output(run=run, case=case, text=f"Try {run.pk}", length=5) for case in version.cases
    )
    return run


@pytest.fixture
def version(day):
    def version(days, cases):
        """Its own model's run is set aside, so that only executed runs count."""
        day(days, cases)
        run = Run.objects.filter(model="m").latest("pk")
        Run.objects.filter(model="m").update(valid=False)
        return run.version

    return version


def test_a_queue_follows_past_a_correction(day, make, ana, cli, project):
    day("a", 10)
    queue = make(follow=True, share=0.1, sample=10)
    rate_all(queue, ana, a=5)
    day("a", 2, text="Corrected")
    assert "only some of its cases" in in_report(project).doubt
    assert not day("b", 30).warnings
    assert [key[0] for key in keys(queue)] == [*"a" * 12, *"bbb"]
    rate_all(again(queue), ana, a=0, b=1)
    assert figures(queue) == pytest.approx([(8 * 5 + 2 * 0 + 30 * 1) / 40] * 3)
    assert (scores_of(again(queue)).models[0].cases, in_report(project).doubt) == (13, "")
    day("a", 3, text="Corrected")
    rate_all(again(queue), ana, a=1)
    assert figures(queue) == pytest.approx([(7 * 5 + 2 * 0 + 1 + 30 * 1) / 40] * 3)
    _, listed = merged_outputs(again(queue))
    assert len(listed) == 40
    assert queue.items.filter(output__in=list(listed)).count() == 13
    cli("queue", "export", "q", "--ratings", "--format", "csv")
    cli("audit", "verify")


@pytest.mark.parametrize("size", [40, 100])
def test_mending_the_worst_rated_outputs_says_nothing_of_the_others(
    day, make, ana, project, tmp_path, cli, size
):
    """Five corrections of 100 keep the ratings as they are. Five of 40 need the queue to go on."""
    day("a", size)
    queue = make(sample=10)
    rate_all(queue, ana, a=5)
    rows = [f"{key},Question {key}?,m,Mended,{'fr' if int(key[1:]) % 2 else 'en'}" for key in keys(queue)[:5]]
    (tmp_path / "fix.csv").write_text("\n".join(["case_id,prompt,model,output,tag:lang", *rows]))
    cli("outputs", "import", tmp_path / "fix.csv", "--suite", "s")
    if size == 100:
        assert "only some of its cases" in in_report(project).doubt
        return
    rate_all(build(draft_extension(again(queue))), ana, a=5)
    assert "only some of its cases" in in_report(project).doubt
    rate_all(build(draft_extension(again(queue), cases=5)), ana, a=1)
    assert (figures(queue), in_report(project).doubt) == (pytest.approx([(10 * 5 + 30 * 1) / 40] * 3), "")


def test_a_replaced_item_is_handed_out_no_more(day, make, ana, ben, cli):
    day("a", 1)
    queue = make(follow=True, reviews=2)
    held = claim(queue, ana)
    day("a", 1, text="Corrected")
    submit(own_assignment(ana, held.token, lock=True), Entry({"quality": 5}))
    for rater in (ben, ana):
        assert claim(again(queue), rater).item.output.text == "Corrected a0"
        submit(own_assignment(rater, claim(again(queue), rater).token, lock=True), Entry({"quality": 1}))
    assert claim(again(queue), ben).reason == "finished"
    status = status_of(again(queue))
    assert (status.items, status.settled, status.parked, status.completed_cases) == (1, 1, 0, 1)
    assert (held.item.ratings.count(), figures(queue)) == (1, [1] * 3)
    day("a", 1, text="Again")
    assert claim(again(queue), ben).item.output.text == "Again a0"
    cli("audit", "verify")


def test_imported_ratings_go_to_the_corrected_output_or_the_named_run(day, make, tmp_path, cli):
    day("a", 2)
    queue, first = make(follow=True), Run.objects.get().pk
    day("a", 1, text="Corrected")
    rows = f"case_id,model,run,rater,quality\na0,m,,x,1\na0,m,{first},x,5\na1,m,,x,3\n"
    (tmp_path / "ratings.csv").write_text(rows)
    import_ratings(again(queue), tmp_path / "ratings.csv")
    given = dict(queue.items.values_list("output__text", "evaluation__scores__quality"))
    assert given == {"Answer a0": 5, "Corrected a0": 1, "Answer a1": 3}
    assert figures(queue) == pytest.approx([2] * 3)
    cli("audit", "verify")


@pytest.mark.parametrize(
    ("models", "heading", "row", "runs"),
    [("m", "model,quality", "m,1", "run"), ("mn", "model_a,model_b,winner", "m,n,b", "run_a,run_b")],
)
def test_an_old_file_of_ratings_does_not_rate_a_corrected_output(
    day, make, tmp_path, models, heading, row, runs
):
    def send(columns="", named=()):
        cells = ",".join([row, *map(str, named)])
        (tmp_path / "r.csv").write_text(f"case_id,rater,{heading}{columns}\na0,x,{cells}\n")
        return import_ratings(again(queue), tmp_path / "r.csv")

    day("a", 2, models=models)
    queue = make(follow=True, pairwise=len(models) > 1)
    first = list(Run.objects.order_by("model").values_list("pk", flat=True))
    send()
    day("a", 1, text="Corrected")
    with pytest.raises(Refusal, match="same rating before the output was corrected"):
        send()
    assert status_of(again(queue)).ratings == 1
    assert send(f",{runs}", first).unchanged == 1
    assert send(f",{runs}", [Run.objects.latest("pk").pk, *first[1:]]).ratings == 1


def test_a_queue_is_extended_past_a_corrected_prompt(day, make, ana, project, tmp_path, cli):
    day("a", 4)
    queue = make()
    rate_all(queue, ana, a=5)
    (tmp_path / "fix.csv").write_text("case_id,prompt,model,output,tag:lang\na0,Other?,m,Other,en\n")
    cli("outputs", "import", str(tmp_path / "fix.csv"), "--suite", "s")
    day("b", 4)
    assert cases_on_offer(again(queue)) == 8
    rate_all(build(draft_extension(again(queue), all_cases=True)), ana, a=1, b=1)
    assert figures(queue) == pytest.approx([(3 * 5 + 5 * 1) / 8] * 3)
    assert in_report(project, version="1").quality.adjusted.value == 5
    cli("audit", "verify")


def test_a_run_on_a_newer_version_gives_only_its_new_cases(version, make, ana, work, project):
    first = executed(version("a", 10))
    queue = make(follow=True, share=0.1, sample=10)
    rate_all(queue, ana, a=5)
    second = executed(version("b", 30))
    start_following()
    work()
    assert [key[0] for key in keys(queue)] == [*"a" * 10, *"bbb"]
    rate_all(again(queue), ana, b=1)
    assert figures(queue) == pytest.approx([(10 * 5 + 30 * 1) / 40] * 3)
    rows = list(OutputList(live_report(project, Scope("s"), policy_named(project)), Cut()))
    scored = [(row.case_id[0], row.quality, row.source) for row in rows if row.quality or row.source]
    assert (len(rows), scored) == (40, [("b", 1, "people")] * 3)
    note = f"people's scores are of its outputs in {first.label}."
    [check] = gate(project, Scope("s"), policy_named(project), GateLimits(min_quality=1)).checks[-1:]
    for notes in (scores_of(again(queue)).notes, over_time(again(queue)).notes, [check.detail]):
        assert note in " ".join(notes)
    [trend] = trends(first.version.suite, [first, second], current_spec(project), Scope("s"))
    assert [point.rated_in for point in trend.points] == [(), (first.label,)]
    # No case was rated in both runs, so people's scores cannot show that nothing changed.
    assert change_from(first, second, current_spec(project), Scope("s", queue="q")).obstacle


def test_a_changed_configuration_is_not_pooled(version, make, work):
    executed(version("a", 2))
    queue = make(follow=True)
    executed(version("b", 2), temperature=1)
    start_following()
    work()
    [warning] = replaced_runs(again(queue))
    assert "configuration changed in between (temperature). Make a new queue" in warning
    assert keys(queue) == ["a0", "a1"]


def test_an_import_that_answers_anew_is_not_pooled(day, make):
    day("a", 4)
    queue = make(follow=True)
    assert "4 of the 4 outputs differ" in day("ab", 4, text="Anew").warnings[-1]
    assert queue.items.count() == 4


def vote(queue, user, winner):
    """`winner` takes the outputs of a pair, and names the model that wins."""
    for item in queue.sampled_items.filter(settled_at=None).order_by("position"):
        a_wins = winner(item.pair.a, item.pair.b) == item.pair.a.run.model
        rate(user, again(queue), choice="left" if a_wins != item.swapped else "right")


def test_a_corrected_outputs_pair_is_voted_on_again(day, make, ana, project, tmp_path, cli):
    def winner(m, n):
        return "m" if m.text.startswith("Corrected") or m.case.key == "a9" else "n"

    day("a", 10, models=["m", "n"])
    queue = make(pairwise=True, follow=True, share=0.5, sample=10)
    vote(queue, ana, winner)
    day("a", 3, text="Corrected")
    waiting = ranking_of(again(queue))
    assert (waiting.votes, waiting.models[1].win_rate.value) == (7, pytest.approx(1 / 7))
    assert "do not speak for 3 of the cases" in " ".join(waiting.notes)
    (tmp_path / "votes.csv").write_text("case_id,model_a,model_b,rater,winner\na0,m,n,x,a\n")
    import_ratings(again(queue), tmp_path / "votes.csv")
    day("b", 6, models=["m", "n"])
    vote(queue, ana, winner)
    ranking = ranking_of(again(queue))
    [own] = [each for each in ranking.models if each.model == "m"]
    assert (own.win_rate.value, own.wins, own.losses) == (pytest.approx(4 / 16), 4, 9)
    assert own.strength.value == pytest.approx(math.log(4 / 12) / 2)
    assert live_report(project, Scope("s"), policy_named(project)).report.win_rate("m") == own.win_rate
    cli("audit", "verify")


def test_a_share_of_the_pairs_keeps_its_meetings_through_corrections(day, make):
    def meetings():
        items = queue.sampled_items.values_list("case__key", "pair__a__run__model", "pair__b__run__model")
        return sorted(items)

    day("a", 6, models="mnp")
    queue = make(pairwise=True, follow=True, pair_share=0.5)
    before = meetings()
    for text in ("Corrected", "Again"):
        day("a", 3, text=text)
        assert meetings() == before
        assert set(
            queue.sampled_items.filter(case__key__lt="a3", pair__a__run__model="m").values_list(
                "pair__a__text", flat=True
            )
        ) <= {f"{text} a{n}" for n in range(3)}
