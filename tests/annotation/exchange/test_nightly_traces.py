import json
import re

import pytest
from django.core.management import CommandError
from django.urls import reverse

from annotation.exchange import previews
from annotation.models.queues import Queue
from annotation.rating.blinding import blind_text, case_and_outputs, mask_of, names_hider
from annotation.sessions.creation import SessionPlan, create_session
from evalsite.errors import Refusal
from evalsite.ledger.verification import verify
from grading.judges.material import Material
from runner.models.runs import Output, Run
from runner.registry.candidates import add_model, change_model
from suites.models.cases import Case
from tests.chromium import serious_findings
from tests.tracing import agent, chat, lines, requests, says, span

MODEL = "tern-2-0601"


@pytest.fixture
def night(load):
    return lambda *traces, **options: load(requests(each for spans in traces for each in spans), **options)


@pytest.fixture
def follow(cli):
    def follow():
        cli("queue", "create", "q", "--suite", "s", "--rubric", "standard", "--reviews", "1", "--follow")
        return Queue.objects.get()

    return follow


def traces_in(queue):
    return sorted(int(key, 16) for key in queue.items.values_list("case__key", flat=True))


def test_each_nights_traces_join_the_queue_once(night, follow):
    cut, rootless = agent(3, results="ab"), agent(4)
    first = night(agent(1), agent(2), cut[:2], rootless[:-1])
    assert "had not ended when the file was written, left out: 2." in " ".join(first.warnings)
    queue = follow()
    assert traces_in(queue) == [1, 2]

    second = [agent(2), cut[2:], rootless, agent(5, model="auk-1"), agent(1)[-2:]]
    night(*second)
    night(*second)
    assert traces_in(queue) == [1, 2, 3, 4, 5]
    assert (Output.objects.count(), Run.objects.count()) == (5, 2)
    joined = Output.objects.get(case__key=f"{3:032x}")
    assert ([turn["content"] for turn in joined.turns], joined.prompt_tokens) == (["", "a", "", "b"], None)
    assert verify().problems == []


def test_a_model_that_takes_over_is_scored_on_its_own_traces(night, follow, cli, ana, tmp_path):
    night(agent(1), agent(2))
    queue = follow()
    night(agent(3, model="auk-1"), agent(4, model="auk-1"))
    night(agent(5, model="auk-1"), agent(6))
    rows = [
        {
            "case_id": f"{n:032x}",
            "model": model,
            "rater": "ana",
            "accuracy": score,
            "coherence": 3,
            "relevance": 3,
        }
        for model, score, traces in ((MODEL, 4, (1, 2, 6)), ("auk-1-0601", 2, (3, 4, 5)))
        for n in traces
    ]
    (tmp_path / "ratings.jsonl").write_text("\n".join(map(json.dumps, rows)))
    cli("queue", "import", queue.name, tmp_path / "ratings.jsonl")
    models = cli("queue", "scores", "q", "--json")["models"]
    assert {each["model"]: each["criteria"]["accuracy"]["value"] for each in models} == {
        MODEL: 4,
        "auk-1-0601": 2,
    }


def test_a_trace_that_comes_again_with_its_real_answer_is_corrected(night):
    asked = [says("user", "When is the tram?")]
    route = chat(1, 2, [says("system", "Pick a desk."), *asked], "trams")
    answer, root = chat(1, 3, asked, "At noon."), span(1, 1, attributes={"output.value": "At noon."})
    night([route, span(1, 1)])
    night([route, answer])
    assert Output.objects.latest("pk").finish_reason == "no_final_answer"
    night([route, answer, root])
    assert Output.objects.latest("pk").text == "At noon."


@pytest.mark.parametrize("told", [[], [says("system", "Pick a desk.")]])
def test_a_trace_that_turns_out_to_be_another_models_counts_once(night, follow, cli, tmp_path, told):
    asked = [says("user", "When is the tram?")]

    def rate(*given):
        rows = [
            {
                "case_id": f"{n:032x}",
                "model": model,
                "rater": "x",
                "accuracy": score,
                "coherence": 3,
                "relevance": 3,
            }
            for n, model, score in given
        ]
        (tmp_path / "ratings.jsonl").write_text("\n".join(map(json.dumps, rows)))
        cli("queue", "import", "q", tmp_path / "ratings.jsonl")

    cut = [[chat(n, 2, [*told, *asked], "For the tram desk.", model="mini")] for n in (1, 2, 3)]
    own = [chat(4, 2, asked, "At one, I think.", model="mini")]
    night(*cut, own, agent(5)[:-1])
    queue = follow()
    rate((1, "mini-0601", 1), (2, "mini-0601", 1), (4, "mini-0601", 3), (5, MODEL, 5))
    whole = [
        [*spans, chat(n, 3, asked, "At noon."), span(n, 1, attributes={"output.value": "At noon."})]
        for n, spans in enumerate(cut, 1)
    ]
    assert "moved to another model" in " ".join(night(*whole).warnings)
    assert not any(run.new for run in (*night(*whole).runs, *night(*cut).runs))
    rate((1, "application", 4), (2, "application", 4), (3, "application", 1))

    assert cli("queue", "status", "q", "--json")["finished"]
    models = cli("queue", "scores", "q", "--json")["models"]
    assert {each["model"]: each["criteria"]["accuracy"]["value"] for each in models} == {
        "mini-0601": 3,
        MODEL: 5,
        "application": 3,
    }
    cli("queue", "create", "again", "--suite", "s", "--rubric", "standard")
    assert traces_in(Queue.objects.exclude(pk=queue.pk).get()) == [1, 2, 3, 4, 5]
    assert verify().problems == []


def test_an_applications_score_holds_its_bad_traces_on_every_night(night, follow, cli, tmp_path):
    asked = [says("user", "When is the tram?")]
    guard = [says("system", "Is this unsafe?"), *asked]

    def guarded(n, stated):
        calls = [chat(n, 2, guard, "no", model="mini"), chat(n, 3, asked, "At noon.")]
        return [*calls, span(n, 1, attributes={"output.value": stated})]

    fallback = [chat(4, 2, asked, None, error="Busy"), chat(4, 3, asked, "Later.", model="mini"), span(4, 1)]
    apology = [span(7, 1, attributes={"input.value": "When?", "output.value": "Sorry, we are busy."})]
    night(guarded(1, "At noon."), guarded(2, "At noon."), guarded(3, None), fallback)
    follow()
    night(agent(5))
    night([chat(6, 2, guard, "That is unsafe.", model="mini"), span(6, 1)], apology)
    rows = [f"{n:032x},application,x,{score},3,3" for n, score in enumerate((5, 4, 1, 2, 5, 1, 3), 1)]
    (tmp_path / "r.csv").write_text("\n".join(["case_id,model,rater,accuracy,coherence,relevance", *rows]))
    cli("queue", "import", "q", tmp_path / "r.csv")
    (scored,) = cli("queue", "scores", "q", "--json")["models"]
    # 21 / 7. The three that tern-2 is known to have answered would give it 14 / 3.
    assert (scored["model"], scored["criteria"]["accuracy"]["value"]) == ("application", pytest.approx(3))


def test_a_night_of_failures_or_a_known_traces_root_starts_no_other_name(night):
    root = span(1, 1, attributes={"input.value": "When is the tram?", "output.value": "At noon."})
    night([*agent(1)[:-1], root])
    night([root], agent(2))
    night([chat(3, 2, [says("user", "When?")], None, error="Busy"), span(3, 1)])
    assert list(Output.objects.values_list("run__model", flat=True)) == [MODEL] * 3


@pytest.mark.parametrize("options", [{}, {"model": "desk"}])
def test_the_models_behind_an_application_are_masked(night, follow, ana, client_for, options):
    answered = agent(1, answer="I am tern-2. At noon.", results=["Filed for tern-2 at 12:00"])
    title = chat(1, 9, [says("user", "Write a title.")], "Tram times", model="mini")
    night([*answered, title], **options)
    queue = follow()
    assert queue.model_names == [options.get("model", "application")]
    page = client_for(ana).get("/p/default/queues/q/rate/", follow=True).text
    assert ("Filed for" in page, "tern-2" in page) == (True, False)
    assert "tern" not in names_hider(queue, queue.items.get())("Here tern-2 is right.")


def test_a_model_that_failed_is_masked_in_that_trace_and_in_later_ones(night, cli, project, ana, ben):
    failed = chat(1, 9, [says("user", "When is the tram?")], None, model="zebra-7b", error="Busy")
    *steps, _ = agent(1, results=["zebra-7b timed out"])
    night([*steps, failed, span(1, 1, attributes={"output.value": "At noon."})])
    night([span(2, 1, attributes={"input.value": "When?", "output.value": "I am zebra-7b, and busy."})])
    made = cli("queue", "create", "zebra-7b", "--suite", "s", "--rubric", "standard", "--json")
    assert "one of them names a model" in " ".join(made["warnings"])
    queue = Queue.objects.get()
    session = create_session(project, SessionPlan("meeting", "s", rubric="standard", items=2))
    for each in (queue, session.queue):
        read = repr([blind_text(*case_and_outputs(item), mask_of(each)) for item in each.items.all()])
        assert ("[name] timed out" in read, "I am [name]" in read, "zebra" in read) == (True, True, False)
    assert queue.items.filter(names_a_model=True).count() == 2


@pytest.mark.parametrize("held", [True, False])
def test_a_queue_goes_on_when_a_trace_that_it_has_drawn_moves_to_the_application(night, cli, held):
    asked = [says("user", "When is the tram?")]
    cut = {n: [chat(n, 2, asked, "For the tram desk.", model="mini")] for n in (1, 2)}
    night(*cut.values())
    cli("queue", "create", "q", "--suite", "s", "--rubric", "standard", "--follow", "--sample", "1")
    (drawn,) = traces_in(queue := Queue.objects.get())
    moved = drawn if held else 3 - drawn
    root = span(moved, 1, attributes={"output.value": "At noon."})
    imported = night([*cut[moved], chat(moved, 3, asked, "At noon."), root], agent(3))
    assert "could not take" not in " ".join(imported.warnings)
    joined = queue.items.filter(output__run__model="application").values_list("case__key", flat=True)
    assert sorted(int(key, 16) for key in joined) == ([moved, 3] if held else [3])


def unclear(trace):
    title = chat(trace, 9, [says("user", "Write a title.")], "By zebra-7b", model="zebra-7b")
    return [*agent(trace, results=["via zebra-7b"]), title]


def test_a_trace_with_no_final_answer_is_rated_as_a_whole(night, follow, cli, ana, client_for):
    night(unclear(1))
    assert traces_in(follow()) == [1]
    page, output = client_for(ana).get("/p/default/queues/q/rate/", follow=True).text, Output.objects.get()
    for read in (page, Material(output.case, (output,)).text):
        assert re.search("timetable.*No final answer was recorded.*At noon.*By ", read, re.DOTALL)
    assert not re.search("tern-2|via zebra", page)
    with pytest.raises(CommandError, match="no final answer"):
        cli("suite", "add-case", "regressions", "--output", str(output.pk), "--use", "reference")


def test_code_graders_give_no_score_where_there_is_no_final_answer(night, project, cli, tmp_path):
    graded = {"prompt": "When is the tram?", "reference": "noon"}
    cases = [{"case_id": f"{n:032x}", **graded} for n in (1, 2, 3)]
    (tmp_path / "cases.jsonl").write_text("\n".join(map(json.dumps, cases)))
    fixtures = [
        {"name": due, "case_id": cases[0]["case_id"], "output": said, "expect": due}
        for said, due in (("noon", "pass"), ("one", "fail"))
    ]
    graders = [{"name": "g", "type": "contains", "fixtures": fixtures}]
    (tmp_path / "s.yaml").write_text(
        json.dumps({"name": "s", "version": "1", "cases": "cases.jsonl", "graders": graders})
    )
    cli("suite", "add", tmp_path / "s.yaml")
    cli("suite", "freeze", "s")
    night(agent(1), agent(2, answer="At one."), unclear(3), model="desk")
    results = cli("run", "results", str(Run.objects.get().pk), "--json")
    assert [(each["score"]["value"], each["cases"]) for each in results["graders"]] == [(0.5, 2)]
    assert Run.objects.get().valid


def test_one_name_covers_an_applications_models(night):
    assert night(agent(1), agent(2, model="auk-1"), model="desk").models == ["desk"]


def test_another_name_leaves_known_traces_their_ratings(night, follow, cli, tmp_path):
    night(agent(1), agent(2), redact=True)
    queue = follow()
    given = {"model": MODEL, "rater": "x", "coherence": 3, "relevance": 3}
    rows = [given | {"case_id": f"{n:032x}", "accuracy": score} for n, score in ((1, 5), (2, 2))]
    (tmp_path / "ratings.jsonl").write_text("\n".join(map(json.dumps, rows)))
    cli("queue", "import", "q", tmp_path / "ratings.jsonl")
    said = " ".join(night(agent(1), agent(2), agent(3), model="desk", redact=True).warnings)
    assert (f"under {MODEL} stay there" in said, "stay stored" in said) == (True, False)
    scores = {each["model"]: each for each in cli("queue", "scores", "q", "--json")["models"]}
    assert scores[MODEL]["criteria"]["accuracy"]["value"] == 3.5
    assert [item.output.run.model for item in queue.items.filter(settled_at=None)] == ["desk"]


def test_a_table_with_a_traces_columns_is_still_a_table(load):
    row = {"prompt": "Q", "model": "m", "output": "A", "trace_id": "t", "type": "faq", "start_time": "noon"}
    assert load([row]).format == "table"


def test_traces_with_no_content_say_how_to_record_it(night):
    with pytest.raises(Refusal, match="CAPTURE_MESSAGE_CONTENT=span_only"):
        night([span(1, 1, attributes={"gen_ai.operation.name": "chat", "gen_ai.request.model": "m"})])


def test_redaction_covers_every_step(night):
    address = "kit@example.org"
    spans = agent(1, f"I am {address}", f"Sent to {address}", [{"to": [address]}, f"Mail {address}"])
    spans = json.loads(json.dumps(spans).replace('\\"stop\\": 2', f'\\"to\\": \\"{address}\\"'))
    night(spans[:-1], redact=True)
    night(spans, redact=True)
    stored = str([*Output.objects.values(), *Case.objects.values()])
    assert (address in stored, stored.count("[EMAIL_1]")) == (False, 5)


def test_an_import_says_when_text_that_it_redacts_stays_stored(night):
    first, second = (agent(n, "Hello", "Sent to kit@example.org") for n in (1, 2))
    results = [night(first), night(first, redact=True), night(second, redact=True)]
    assert ["stay stored as they were" in " ".join(each.warnings) for each in results] == [False, True, False]


def test_a_correction_of_redacted_text_leaves_nothing_private_to_warn_of(night):
    for results in ("a", "ab"):
        imported = night(agent(1, "I am kit@example.org", "Sent to kit@example.org", results), redact=True)
    said = " ".join(imported.warnings)
    assert ("already had" in said, "stay stored" in said) == (True, False)


def test_raters_get_the_steps_without_the_model_or_the_traces_id(night, follow, ana, client_for):
    night(agent(0xABCDEF, results=[{"model": "tern-2", "note": "<b>Claude</b> Monet"}, f"via {MODEL}"]))
    follow()
    page = client_for(ana).get("/p/default/queues/q/rate/", follow=True).content.decode()
    assert "2 steps" in page
    assert "&lt;b&gt;Claude&lt;/b&gt; Monet" in page
    assert not re.search("tern-2|abcdef|toolu_", page)
    output = Output.objects.get()
    assert "[tool] via" in Material(output.case, (output,)).text


def test_a_rated_trace_becomes_a_case_of_another_suite(night, follow, cli):
    night(agent(1))
    (output,) = cli("queue", "item", "q", str(follow().items.get().pk), "--json")["outputs"]
    cli("suite", "add-case", "regressions", "--output", str(output), "--use", "failure")
    case = Case.objects.get(suite__name="regressions")
    assert (case.messages[0]["content"], case.notes[-8:]) == ("When is the tram?", "At noon.")


@pytest.mark.slow
def test_fifty_steps_do_not_bury_the_answer(night, follow, ana, visit):
    night(agent(1, results=[f"Stop {n}: " + "12:00 " * (5000 if n == 49 else 30) for n in range(50)]))
    follow()
    page = visit(ana, "/p/default/queues/q/rate/", width=390)
    answer = page.locator(".output > .prose")
    assert answer.bounding_box()["y"] < 720
    page.get_by_text("50 steps").click()
    page.locator(".steps li summary").last.click()
    assert page.locator(".steps li").last.bounding_box()["height"] < 400
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert serious_findings(page) == []


@pytest.mark.parametrize("other", [{}, {"share": 0.25}])
def test_a_suite_keeps_its_share(night, other):
    first = night(*map(agent, range(1, 13)), share=0.5)
    with pytest.raises(
        Refusal, match=r"wrong weight in every score\. Use --share 0\.5, or import into another"
    ):
        night(*map(agent, range(13, 25)), **other)
    assert Output.objects.count() == first.outputs
    second = night(*map(agent, range(13, 25)), share=0.5)
    assert Output.objects.count() == first.outputs + second.outputs


def test_a_criterion_that_no_case_has_gets_no_row_or_column(
    project, night, follow, cli, tmp_path, lead, client_for
):
    night(agent(1), agent(2))
    follow()
    rows = [f"{n:032x},{MODEL},{rater},{n},3,4" for n in (1, 2) for rater in "xy"]
    (tmp_path / "r.csv").write_text(
        "\n".join(
            ["case_id,model,rater,accuracy,coherence,relevance,creativity", *(f"{row}," for row in rows)]
        )
    )
    cli("queue", "import", "q", tmp_path / "r.csv")
    for page in ("", "items/", "trend/", f"items/{Queue.objects.get().items.first().pk}/"):
        text = client_for(lead).get(f"/p/{project}/queues/q/{page}").text
        assert ("Coherence" in text, "Creativity" in text) == (True, False)


@pytest.mark.parametrize(("earlier", "under"), [(agent(2), MODEL), (unclear(2), "application")])
def test_a_preview_names_the_models_that_the_import_uses(
    night, cli, lead, client_for, tmp_path, earlier, under
):
    night(agent(1))
    night(earlier)
    (path := tmp_path / "next.jsonl").write_bytes(lines(requests([*agent(1), *agent(3)])))
    rows = cli("outputs", "import", path, "--suite", "s", "--preview", "--json")["rows"]
    assert [(row["model"], row["output"]) for row in rows] == [(MODEL, "At noon."), (under, "At noon.")]
    with path.open("rb") as file:
        page = client_for(lead).post(reverse("outputs-upload", args=["default"]), {"file": file}, follow=True)
    names = {name for row in page.context["preview"].rows for name in row.model.split(" or ")}
    assert names == {MODEL, under} == set(night(agent(1), agent(3)).models)


@pytest.mark.parametrize(("traces", "shown"), [(2, MODEL), (3, f"{MODEL} or application")])
def test_a_preview_says_if_unread_traces_could_change_the_name(cli, tmp_path, monkeypatch, traces, shown):
    monkeypatch.setattr(previews, "CHECKED_ROWS", 2)
    (path := tmp_path / "t.jsonl").write_bytes(
        lines(requests(s for n in range(traces) for s in agent(n + 1)))
    )
    rows = cli("outputs", "import", path, "--suite", "s", "--preview", "--json")["rows"]
    assert [row["model"] for row in rows] == [shown] * 2


@pytest.mark.parametrize("first_night", [False, True])
def test_a_trace_in_two_files_that_are_imported_at_once_counts_once(night, first_night):
    waiting = [[agent(1), agent(2, results="ab"), unclear(3)]]
    if not first_night:
        night(agent(9))

    def overtake(done, total, note):
        if waiting and "50 rows" in note:
            night(*waiting.pop(), name="other.jsonl")

    night(agent(1), agent(2), *map(agent, range(100, 150)), progress=overtake)
    assert not waiting
    new = Output.objects.exclude(case__key=f"{9:032x}")
    assert (new.count(), set(new.values_list("run__model", flat=True))) == (53, {"application"})
    assert len(new.get(case__key=f"{2:032x}").turns) == 4


def test_a_queue_follows_a_renamed_model_through_a_correction(night, follow, project, cli):
    model = add_model(project, MODEL, base_url="http://127.0.0.1:1/v1", model="m")
    night(agent(1), agent(2), agent(3))
    queue = follow()
    change_model(model, name="smol-3")
    night(agent(3, results="ab"), agent(4))
    night(agent(5))
    assert sorted(set(traces_in(queue))) == [1, 2, 3, 4, 5]
    assert [each["model"] for each in cli("report", "decision", "--suite", "s", "--json")["models"]] == [
        "smol-3"
    ]
    assert verify().problems == []
