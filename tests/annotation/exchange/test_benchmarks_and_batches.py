"""Benchmarks' answers, preference sets and vendors' batches, each in the shape that its tool writes."""

import json

import pytest

from annotation.models.ratings import Rating
from evalsite.errors import Refusal
from evalsite.ledger.verification import verify
from grading.models.evaluations import Evaluation
from runner.models.runs import Output
from tests.annotation.exchange.test_other_tools_logs import battle, lm_eval_row, promptfoo_row, said, scores
from tests.building import member


@pytest.fixture
def second(tmp_path):
    def write(*rows):
        (tmp_path / "second.jsonl").write_text("\n".join(map(json.dumps, rows)))
        return tmp_path / "second.jsonl"

    return write


def stored(*fields):
    return list(Output.objects.order_by("pk").values_list(*fields))


def test_mt_bench_has_a_case_for_each_turn(load, second):
    questions = second(
        {"question_id": 81, "category": "math", "turns": ["2+2?", "Twice?"], "reference": ["4", "8"]}
    )
    answers = [{"question_id": 81, "model_id": "m", "choices": [{"turns": ["Four.", "Eight."]}]}]
    assert load(answers, companion=questions).format == "mt-bench"
    assert stored("case__key", "case__messages", "case__reference", "turns", "text") == [
        ("81", said("2+2?"), "4", [], "Four."),
        ("81/turn2", said("2+2?"), "8", said("2+2?", "Four.", "Twice?")[1:], "Eight."),
    ]
    with pytest.raises(Refusal, match="benchmark's questions"):
        load(questions)


def test_both_versions_of_arena_hard_pair(load, second):
    questions = second({"question_id": "u", "turns": [{"content": "Q?"}]})
    choices = [{"turns": [{"content": "Old.", "token_len": 2}]}, {"turns": [{"content": "$ERROR$"}]}]
    load([{"question_id": "u", "model_id": "a", "choices": choices}], companion=questions)
    messages = [
        {"role": "system", "content": "You are B."},
        *said("Q?", {"thought": "Hm.", "answer": "New."}),
    ]
    assert load([{"uid": "u", "ans_id": "x", "model": "b", "messages": messages}]).version == "1"
    assert stored("text", "reasoning", "status") == [
        ("Old.", "", "ok"),
        ("", "", "error"),
        ("New.", "Hm.", "ok"),
    ]


def test_an_inconsistent_judgment_is_a_tie(load):
    load([battle("expert_1", "tie (inconsistent)")])
    assert Rating.objects.values_list("scores", "both_bad").get() == ({"preference": 0.5}, False)


def shared_chat(*turns):
    return [{"from": speaker, "value": text} for speaker, text in turns]


def test_a_sharegpt_chat_keeps_its_system_prompt_and_tools(load):
    call = '{"name": "sky", "arguments": {"city": "Oslo"}}'
    turns = shared_chat(("human", "Rain?"), ("function_call", call), ("observation", "wet"), ("gpt", "Yes."))
    rows = [
        {"id": "c", "conversations": turns, "system": "Be brief.", "tools": '[{"name": "sky"}]'},
        {"id": "d", "conversations": turns[:1]},
    ]
    result = load(rows, model="m")
    case = Output.objects.get(text="Yes.").case
    assert (result.format, result.warnings) == (
        "sharegpt",
        ["Chats with no reply to a question, left out: 1."],
    )
    assert [message["role"] for message in case.messages] == ["system", "user", "assistant", "tool"]
    assert case.messages[2]["tool_calls"][0]["function"] == {"name": "sky", "arguments": '{"city": "Oslo"}'}
    assert case.tools[0]["function"] == {"name": "sky"}


@pytest.mark.parametrize(
    "row",
    [
        {
            "conversations": shared_chat(("human", "Q?")),
            "chosen": {"from": "gpt", "value": "Good"},
            "rejected": {"from": "gpt", "value": "Bad"},
        },
        {"prompt": "Q?", "chosen": "Good", "rejected": "Bad"},
        {"instruction": "Q?", "input": "", "chosen": "Good", "rejected": "Bad"},
        {"prompt": said("Q?"), "chosen": said("", "Good")[1:], "rejected": said("", "Bad")[1:]},
        {"prompt": "Q?", "chosen": said("Q?", "Good"), "rejected": said("Q?", "Bad")},
    ],
)
def test_a_preference_pair_is_a_vote_for_the_chosen_reply(load, row):
    load([{**row, "chosen_model": "z", "rejected_model": "a"}])
    assert stored("run__model", "case__messages", "text") == [
        ("z", said("Q?"), "Good"),
        ("a", said("Q?"), "Bad"),
    ]
    assert Rating.objects.get().scores == {"preference": 0}


@pytest.mark.parametrize(
    ("preference", "score"), [(1.02, 1), (2, 0), (1.7, 0), (1.5, 0.5), (0, 0.5), (None, None)]
)
def test_alpaca_eval_annotations_are_votes(load, preference, score):
    sides = {"output_1": "One", "generator_1": "a", "output_2": "Two", "generator_2": "b"}
    assert load([{"instruction": "Q?", **sides, "annotator_index": 3, "preference": preference}]).models == [
        "a",
        "b",
    ]
    assert Rating.objects.values_list("scores__preference", flat=True).first() == score


def verdicts():
    return list(Evaluation.objects.values_list("grader__kind", "grader__name", "pair__a__text", "scores"))


@pytest.mark.parametrize(("first", "second", "winner", "score"), [("a", "b", "One", 1), ("b", "a", "Two", 0)])
def test_alpaca_evals_annotator_is_a_judge(load, first, second, winner, score):
    sides = {"output_1": "One", "generator_1": first, "output_2": "Two", "generator_2": second}
    rows = [{"instruction": "Q?", **sides, "annotator": "alpaca_eval_gpt4", "preference": 1.02}]
    for _ in range(2):
        assert load(rows).queue is None
    assert verdicts() == [("judge", "alpaca_eval_gpt4", winner, {"preference": score})]
    assert (Rating.objects.count(), verify().problems) == (0, [])


def test_alpaca_evals_annotator_may_be_a_person(load, project):
    member(project, "gpt4fan")
    people, models = (
        ["Claude Martin", "gpt4fan", "maria"],
        ["chatgpt", "claude", "longest", "mistral-large", "my_judge"],
    )
    sides = {"output_1": "One", "generator_1": "a", "output_2": "Two", "generator_2": "b"}
    load([{"instruction": "Q?", **sides, "annotator": name, "preference": 1} for name in people + models])
    assert sorted(Rating.objects.values_list("participant__rater__name", flat=True)) == people
    assert sorted(name for kind, name, *_ in verdicts() if kind == "judge") == models


@pytest.mark.parametrize("judge", ["gpt4_pair", "llm_judge"])
def test_a_file_of_battles_may_hold_a_models_votes_beside_peoples(judge, load):
    result = load([battle(judge, "tie (inconsistent)"), battle("Claude", "model_a")])
    assert [(name, scores) for _, name, _, scores in verdicts()] == [(judge, {"preference": 0.5})]
    assert (result.ratings, Rating.objects.get().participant.rater.name) == (1, "Claude")


CALL = {"name": "sky", "arguments": '{"city": "Oslo"}'}


@pytest.mark.parametrize(
    "output",
    [
        CALL,
        [{"id": "1", "type": "function", "function": CALL}],
        {"role": "assistant", "content": None, "tool_calls": [{"id": "1", "function": CALL}]},
        [{"type": "tool_use", "id": "1", "name": "sky", "input": {"city": "Oslo"}}],
    ],
)
def test_promptfoos_tool_calls_are_not_text(load, output):
    load({"evalId": "e", "results": {"results": [promptfoo_row(0, response={"output": output})]}})
    ((text, calls),) = stored("text", "tool_calls")
    assert (text, [call["function"] for call in calls]) == ("", [CALL])


def test_promptfoos_other_objects_are_text_only_when_asked(load):
    log = {"evalId": "e", "results": {"results": [promptfoo_row(0, response={"output": {"city": "Lima"}})]}}
    with pytest.raises(Refusal, match=r"not text.*--json-text"):
        load(log)
    load(log, json_text=True)
    assert stored("text") == [('{"city": "Lima"}',)]


@pytest.mark.parametrize(
    ("output", "reasoning"),
    [("Thinking: Hm.\n\nNo.\nSignature: c2ln\n\nLima.", "Hm.\n\nNo."), ("Thinking: Hm.\n\nLima.", "Hm.")],
)
def test_promptfoos_thinking_is_stored_apart(load, output, reasoning):
    response = {"output": output, "tokenUsage": {"completionDetails": {"reasoning": 2}}}
    load({"evalId": "e", "results": {"results": [promptfoo_row(0, response=response)]}})
    assert stored("reasoning", "text") == [(reasoning, "Lima.")]


SEVERAL = "Thinking: Hm.\n\nNo.\n\nLima."


@pytest.mark.parametrize(
    ("response", "prompt", "expected"),
    [
        ({"output": "Thinking: Hm.\n\nLima."}, "Peru?", ("Hm.", "Lima.")),
        (
            {"output": SEVERAL, "raw": {"choices": [{"message": {"content": "No.\n\nLima."}}]}},
            "Peru?",
            ("Hm.", "No.\n\nLima."),
        ),
        ({"output": SEVERAL}, "Begin with 'Thinking:'. Peru?", ("", SEVERAL)),
    ],
)
def test_promptfoos_unsigned_thinking(load, response, prompt, expected):
    row = promptfoo_row(0, response=response) | {"prompt": {"raw": prompt}}
    load({"evalId": "e", "results": {"results": [row]}})
    assert stored("reasoning", "text") == [expected]


def test_promptfoos_thinking_with_no_clear_end_is_refused(load):
    with pytest.raises(Refusal, match="showThinking: false"):
        load({"evalId": "e", "results": {"results": [promptfoo_row(0, response={"output": SEVERAL})]}})


def test_a_label_studio_task_may_hold_its_reply_in_messages(load):
    result = [{"from_name": "tone", "type": "rating", "value": {"rating": 4}}]
    load([{"id": 1, "data": {"messages": said("Q?", "A")}, "annotations": [{"result": result}]}])
    assert stored("case__messages", "text") == [(said("Q?"), "A")]
    assert Rating.objects.get().scores == {"tone": 4}


def test_an_anthropic_batch_is_joined_to_its_requests(load, second):
    use = {"type": "tool_use", "id": "t", "name": "sky", "input": {}}
    messages = said("Rain?", [use], [{"type": "tool_result", "tool_use_id": "t", "content": "wet"}])
    params = {"model": "m", "system": [{"type": "text", "text": "Be brief."}], "messages": messages}
    requests = second({"requests": [{"custom_id": key, "params": params} for key in "abcde"]})
    reply = {
        "content": [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "Yes."}],
        "stop_reason": "max_tokens",
        "usage": {"input_tokens": 3.0, "cache_read_input_tokens": "4", "output_tokens": 5},
    }
    results = [
        {"type": "succeeded", "message": reply},
        {"type": "succeeded", "message": {"content": [], "stop_reason": "refusal"}},
        {"type": "errored", "error": {"type": "error", "error": {"type": "api_error", "message": "Down."}}},
        {
            "type": "errored",
            "error": {"error": {"type": "invalid_request_error", "message": "prompt is too long"}},
        },
        {"type": "expired"},
    ]
    rows = [{"custom_id": key, "result": result} for key, result in zip("abcde", results, strict=True)]
    assert load(rows, companion=requests).format == "anthropic-batch"
    assert [status for (status,) in stored("status")] == ["cut", "refused", "error", "context_full", "error"]
    assert stored("text", "reasoning", "prompt_tokens")[0] == ("Yes.", "Hm.", 7)
    assert [each["role"] for each in stored("case__messages")[0][0]] == [
        "system",
        "user",
        "assistant",
        "tool",
    ]
    with pytest.raises(Refusal, match="request file"):
        load(requests)


def test_a_batch_of_responses_tells_answers_from_commentary_and_refusals(load, second):
    items = [
        *said("Rain?"),
        {"type": "reasoning", "summary": []},
        {"type": "function_call", "call_id": "c", "name": "sky", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "c", "output": "wet"},
    ]
    requests = second(*({"custom_id": key, "body": {"model": "m", "input": items}} for key in "abc"))
    phases = [
        {"type": "message", "phase": phase, "content": [{"type": "output_text", "text": text}]}
        for phase, text in (("commentary", "Checking."), ("final_answer", "Yes."))
    ]
    responses = [
        {"status_code": 200, "body": {"output": phases}},
        {
            "status_code": 200,
            "body": {"output": [{"type": "message", "content": [{"type": "refusal", "refusal": "No."}]}]},
        },
        {"status_code": 400, "body": {"error": {"code": "content_policy_violation", "message": "Blocked."}}},
    ]
    load(
        [{"custom_id": key, "response": each} for key, each in zip("abc", responses, strict=True)],
        companion=requests,
    )
    assert stored("text", "status") == [("Yes.", "ok"), ("No.", "refused"), ("", "refused")]
    _, call, result = stored("case__messages")[0][0]
    assert (call["tool_calls"][0]["id"], result["tool_call_id"], result["content"]) == ("c", "c", "wet")


def test_a_refusal_in_a_chat_file_is_a_refusal(load):
    load([{"messages": [*said("Q?"), {"role": "assistant", "content": None, "refusal": "No."}]}])
    assert stored("text", "status") == [("No.", "refused")]


def harness_row(prompt, question="What is 4+5?"):
    return lm_eval_row(
        doc={"question": question},
        doc_hash=f"hash of {question}",
        arguments={"gen_args_0": {"arg_0": prompt}},
        match=1,
    )


@pytest.mark.parametrize(
    "prompt",
    [
        [json.dumps(said("Q: What is 4+5?"))],
        "<|im_start|>system\nYou are Qwen.<|im_end|>\n"
        "<|im_start|>user\nQ: What is 4+5?<|im_end|>\n<|im_start|>assistant\n",
        "<|begin_of_text|><|start_header_id|>user<|end_header_id|>\n\nQ: What is 4+5?<|eot_id|>",
        "<bos><start_of_turn>user\nQ: What is 4+5?<end_of_turn>\n<start_of_turn>model\n",
        "<s>[INST] <<SYS>>\nYou are Llama.\n<</SYS>>\n\nQ: What is 4+5? [/INST]",
        "<｜begin▁of▁sentence｜><｜User｜>Q: What is 4+5?<｜Assistant｜>",
    ],
)
def test_lm_eval_shows_the_question_without_the_models_template(load, prompt):
    load([harness_row(prompt)], model="a")
    assert stored("case__messages") == [(said("Q: What is 4+5?"),)]


def test_lm_eval_models_pair_on_a_document_however_it_was_worded(load):
    unknown, shots = "<s>You are Zed. HUMAN: What is 4+5? ZED:", "Q: 1+1?\nA: 2\n\nQ: What is 4+5?\nA:"
    load([harness_row(unknown)], model="a")
    assert load([harness_row(shots)], model="b").version == "1"
    assert stored("case__messages", "own_prompt") == [
        (said("What is 4+5?"), said(each)) for each in (unknown, shots)
    ]
    assert load([harness_row("Q: What is 6+3?", "What is 6+3?")], model="c").changed_cases == 1


def test_lm_eval_filters_without_names_keep_their_scores(load, tmp_path):
    rows = [lm_eval_row(match=0), lm_eval_row(match=1)]
    load(rows, model="m")
    assert sorted(score[1:] for score in scores()) == [("lm-eval/match", 0), ("lm-eval/match,filter-2", 1)]
    summary = {
        "model_name": "m",
        "configs": {"sums": {"filter_list": [{"name": "strict"}, {"name": "loose"}]}},
    }
    (tmp_path / "results_2026-01-02T03.json").write_text(json.dumps(summary))
    load(rows, "named", name="samples_sums_2026-01-02T03.jsonl")
    assert sorted(score[1:] for score in scores()[2:]) == [
        ("lm-eval/match,loose", 1),
        ("lm-eval/match,strict", 0),
    ]


def test_a_failed_promptfoo_judge_gives_no_score(load):
    failed = {"pass": False, "score": 0, "assertion": {"metric": "tone"}, "metadata": {"graderError": True}}
    parts = [{"pass": True, "assertion": {"metric": "length"}}, {"componentResults": [failed]}]
    graded = {"score": 0.5, "success": False, "namedScores": {"tone": 0, "length": 1}}
    row = promptfoo_row(0, response={"output": "Lima"}, gradingResult={"componentResults": parts}, **graded)
    load({"evalId": "e", "results": {"version": 3, "results": [row]}}, name="results.json")
    assert {name.partition("/")[2]: value for _, name, value in scores()} == {
        "score": None,
        "pass": None,
        "tone": None,
        "length": 1,
    }


def inspect_log(**sample):
    reply = {"choices": [{"message": {"content": "Nine."}}]}
    sample = {"id": 1, "input": "4+5?", "output": reply, "scores": {"match": {"value": "C"}}, **sample}
    return {"status": "success", "eval": {"task": "t", "model": "m"}, "samples": [sample]}


def test_an_invalidated_inspect_sample_counts_for_nothing(load):
    load(inspect_log(invalidation={"author": "a", "reason": "Leaked."}))
    assert (stored("status", "error"), scores()) == ([("error", "The sample was invalidated. Leaked.")], [])


@pytest.mark.parametrize("marks", [{}, {2: "input"}, {3: "generate"}])
def test_an_inspect_solvers_examples_are_not_the_models_turns(load, marks):
    messages = said("1+1?", "Two.", "4+5?", "Nine.")
    load(inspect_log(messages=[each | {"source": marks.get(at)} for at, each in enumerate(messages)]))
    assert stored("turns", "own_prompt") == [([], messages[:3])]
