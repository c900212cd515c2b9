"""What is stored is what the model said: no wrapper, no answer key and no reasoning."""

import json

import pytest
import xlsxwriter

from evalsite.errors import Refusal
from runner.models.runs import Output

CHAT = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Open when?"}]


def texts():
    return list(Output.objects.order_by("pk").values_list("text", flat=True))


def test_an_object_is_read_by_a_path_or_as_json_but_only_when_asked(load):
    rows = [{"prompt": "Q?", "model": "m", "output": {"id": "7", "parts": [{"said": "Yes, indeed."}]}}]
    with pytest.raises(Refusal, match=r"not text.*'output\.parts\.0\.said'.*--json-text"):
        load(rows)
    assert load(rows, "path", mapping={"output": "output.parts.0.said"}).warnings == []
    load(rows, "json", json_text=True)
    assert texts() == ["Yes, indeed.", json.dumps(rows[0]["output"])]


@pytest.mark.parametrize(
    "row",
    [
        {"prompt": {"topic": "Q?"}, "output": "A"},
        {"prompt": "Q?", "output": ["A", "B"]},
        {"prompt": "Q?", "output": "A", "reference": {"text": ["A"], "start": [3]}},
        {"prompt": "Q?", "output": "A", "reference": ["A", "B"]},
        {"prompt": "Q?", "context": {"page": "P"}, "output": "A"},
        {"prompt": "Q?", "gpt-4o": {"text": "A"}, "llama-3": "B"},
        {"messages": [CHAT[1], {"role": "assistant", "content": {"result": "A"}}]},
        {"instruction": "Q?", "generator": "m", "output": {"text": "A"}},
        {"prompt": "Q?", "model_a": "x", "model_b": "y", "response_a": {"text": "A"}, "response_b": "B"},
        {"data": {"prompt": "Q?", "response": {"text": "A"}}, "annotations": []},
    ],
)
def test_no_reader_turns_an_object_into_text(load, row):
    with pytest.raises(Refusal, match="not text"):
        load([row], model="" if "gpt-4o" in row else "m")


@pytest.mark.parametrize("spell", [json.dumps, repr, lambda value: value])
def test_messages_in_the_prompt_and_output_columns_are_read_as_messages(load, spell):
    load([{"input": spell(CHAT), "output": spell([{"role": "assistant", "content": "At nine."}])}], model="m")
    assert Output.objects.values_list("case__messages", "text").get() == (CHAT, "At nine.")


def test_json_that_a_person_or_a_model_wrote_stays_text(load):
    people, message = '[{"role": "user", "name": "Kim"}]', '{"role": "assistant", "content": "Hi"}'
    load([{"prompt": people, "output": message}], model="m")
    output = Output.objects.get()
    assert (output.case.messages[0]["content"], output.text) == (people, message)


def test_a_prompt_of_broken_messages_is_pointed_out(load):
    assert (
        "begin like a list of messages"
        in load([{"prompt": json.dumps(CHAT)[:-9], "output": "A"}], model="m").warnings[0]
    )


def test_a_row_of_totals_is_no_case(load):
    result = load("prompt,output,cost\nSum,A,1\nTwo?,,2\nTotal,,3\n", model="m")
    assert (texts(), result.warnings[0]) == (["A", ""], "Rows of totals, left out: 1.")


def test_a_spreadsheets_error_is_not_the_models_answer(load):
    load("prompt,output\nList three fruits.,#NAME?\nWhat does =1/0 give?,#DIV/0!\n", model="m")
    assert sorted(Output.objects.values_list("status", "text")) == [("error", ""), ("ok", "#DIV/0!")]


def test_escaped_cells_are_restored_under_retyped_headings(load):
    load('Prompt,Output,CSV:Escaped\nQ?,\'-5,"[""output""]"\nR?,\'-6,\n', model="m")
    assert texts() == ["-5", "'-6"]


def test_an_answer_beside_a_whole_chat_may_be_its_key(load):
    row = {"messages": [*CHAT, {"role": "assistant", "content": "At ten."}], "model": "m"}
    with pytest.raises(Refusal, match="'answer' or the last reply in 'messages'"):
        load([{**row, "answer": "9"}])
    load([{**row, "answer": "9"}], mapping={"reference": "answer"})
    load([{**row, "answer": "At ten."}], "repeated")
    assert list(Output.objects.values_list("case__messages", "text")) == [(CHAT, "At ten.")] * 2


def test_a_column_of_whole_chats_supplies_the_output(load):
    chat = [*CHAT, {"role": "assistant", "content": "At nine."}]
    load([{"id": 1, "conversation": json.dumps(chat), "model": "m", "cost": 2}])
    assert Output.objects.values_list("case__messages", "text", "cost").get() == (CHAT, "At nine.", 2)


@pytest.mark.parametrize(
    ("key", "said"),
    [
        *(
            ("answer", said)
            for said in ("generated_text", "model_outputs", "pred", "LLM Response", "gpt-4o", "text")
        ),
        ("output", "response"),
        ("output", "answer"),
        ("output", "pred"),
        ("answer", "zeta"),
        ("response", "predicted_answer"),
    ],
)
def test_two_columns_that_could_be_the_output_need_a_choice(load, key, said):
    sheet = f"question,{key},{said}\nWhich?,B,It is A.\n"
    with pytest.raises(Refusal, match="output column could be"):
        load(sheet, model="m")
    load(sheet, model="m", mapping={"output": said})
    assert texts() == ["It is A."]


@pytest.mark.parametrize(
    "other", ["response_time", "Answer quality", "correct_answer", "generated_at", "output_tokens"]
)
def test_a_column_about_the_output_is_no_rival(load, other):
    load(f"question,response,{other}\nWhich?,It is A.,3\n", model="m")
    assert texts() == ["It is A."]


def test_a_copy_of_the_output_and_a_remark_on_it_are_no_rivals(load):
    load("question,output,answer\nWhich?,A,A\n", model="m")
    load("question,answer,notes\nWhich?,B,Checked by phone.\n", "noted", model="m")
    assert texts() == ["A", "B"]


def test_a_list_of_one_reference_is_that_reference(load):
    load([{"prompt": "Q?", "output": "A", "reference": ["Oslo"]}], model="m")
    assert Output.objects.get().case.reference == "Oslo"


@pytest.mark.parametrize(
    ("given", "reasoning", "text", "status"),
    [
        ("<think>\nAdd them.\n</think>\n\nIt is 55.", "Add them.", "It is 55.", "ok"),
        ("40? No, 55.\n</think>\n\nIt is 55.", "40? No, 55.", "It is 55.", "ok"),
        ("<think>Still adding", "Still adding", "", "empty"),
        ("Close it with `</think>` here.", "", "Close it with `</think>` here.", "ok"),
    ],
)
def test_reasoning_is_stored_apart(load, given, reasoning, text, status):
    load([{"prompt": "Q?", "model": "m", "output": given, "status": "ok"}])
    assert Output.objects.values_list("reasoning", "text", "status").get() == (reasoning, text, status)


def test_reasoning_leaves_earlier_turns_and_the_count_of_final_tokens(load):
    turns = [{"role": "assistant", "content": "<think>First.</think>Looking."}]
    load(
        [
            {
                "prompt": "Q?",
                "model": "m",
                "turns": turns,
                "output": "<think>123456</think>78",
                "final_tokens": 40,
            }
        ]
    )
    output = Output.objects.get()
    assert (output.turns[0]["content"], output.reasoning) == ("Looking.", "First.\n\n123456")
    assert (output.reasoning_tokens, output.final_tokens, output.counted_completion_tokens) == (30, 10, 40)


PARTS = [{"type": "reasoning", "text": "Hm."}, {"type": "text", "text": "Nine."}]


@pytest.mark.parametrize(
    "reply",
    [
        {"role": "assistant", "content": PARTS},
        {"role": "model", "parts": [{"text": "Hm.", "thought": True}, {"text": "Nine."}]},
        {"role": "assistant", "content": "Nine.", "thinking": "Hm."},
    ],
)
def test_typed_parts_of_reasoning_are_not_the_answer(load, reply):
    load([{"messages": [*CHAT, reply, CHAT[1], reply]}])
    output = Output.objects.get()
    assert (output.reasoning, output.text, output.case.messages[2]["content"]) == ("Hm.", "Nine.", "Nine.")


def test_raters_of_a_battle_see_no_parts_of_reasoning(load):
    chat = [CHAT[1], {"role": "assistant", "content": PARTS}]
    load([{"model_a": "x", "model_b": "y", "conversation_a": chat, "conversation_b": chat}])
    assert texts() == ["Nine."] * 2


def test_battles_need_their_prompts(load):
    with pytest.raises(Refusal, match="no prompt column"):
        load("ask,model_a,model_b,response_a,response_b,winner\nQ?,x,y,X,Y,a\n")


def test_a_workbooks_text_cell_does_not_settle_its_decimal_mark(load, tmp_path):
    def workbook(latency):
        with xlsxwriter.Workbook(tmp_path / "f.xlsx") as book:
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, ["prompt", "output", "latency_ms"])
            sheet.write_row(1, 0, ["Q?", "A", latency])
        return tmp_path / "f.xlsx"

    with pytest.raises(Refusal, match=r"could be 1234 or 1\.234"):
        load(workbook("1.234"), model="m")
    load(workbook(1.234), model="m")
    assert Output.objects.get().latency_ms == 1.234


def test_a_broken_line_is_named_before_the_columns_that_it_hides(load):
    with pytest.raises(Refusal, match="line 1: This is not valid JSON"):
        load('// exported\n{"custom_id": "a", "response": null, "error": null}', name="f.jsonl")


def test_the_quotes_of_a_tsv_can_be_text(load):
    header = "prompt\tmodel\toutput\n"
    assert "read as part of its text" in load(header + 'Halt!\tm\t"Stop!"\n', name="f.tsv").warnings[0]
    three = header + 'a\tm\t"One.\nb\tm\tTwo.\nc\tm\tThree."\n'
    with pytest.raises(Refusal, match=r"line 2: .*look like rows.*--quotes text"):
        load(three, name="f.tsv")
    load(three, "text", name="f.tsv", quotes="text")
    load(three, "csv", name="f.tsv", quotes="csv")
    assert texts() == ['"Stop!"', '"One.', "Two.", 'Three."', "One.\nb\tm\tTwo.\nc\tm\tThree."]
    with pytest.raises(Refusal, match=r"line 2: .*look like rows.*--quotes csv"):
        load(three.replace("\t", ","), "commas")
    assert load(three.replace("\t", ","), "commas", quotes="csv").outputs == 1


@pytest.mark.parametrize(
    ("name", "outputs"),
    [
        ("arena-hard-answer.jsonl", ['1. Oak\n2. "Silver" birch']),
        ("trace-input-messages.csv", ["Nine to five."]),
        ("samples_chat_2025-01-01T00-00-00.1.jsonl", ["9"]),
        ("samples_sums_2024-04-01T00-00-00.1.jsonl", ["It makes 9"]),
        ("literal-quotes.tsv", ['"Stop!"']),
        ("think-imported.jsonl", ["You pay 55.", "You pay 55."]),
        ("sharegpt.json", ["The Nile."]),
        ("alpaca-annotations.json", ["Oak.", "Tin."]),
        ("answer-key-as-output.jsonl", "could be 'answer' or 'generated_text'"),
        ("literal-quotes-2.tsv", "look like rows"),
        ("mt-bench-answer.jsonl", "--questions"),
    ],
)
def test_files_met_in_use(load, shared, name, outputs):
    path = shared / "faults" / "imports" / name
    if isinstance(outputs, str):
        with pytest.raises(Refusal, match=outputs):
            load(path, model="m")
    else:
        load(path, model="m")
        assert texts() == outputs


def test_a_spreadsheets_error_is_no_answer_in_a_battle_either(load):
    rows = "Name a fruit.,a,Fig,b,Plum,model_a\nList two.,a,#NAME?,b,Figs,model_b\nName one more.,a,Fig,b,#N/A,tie\n"
    result = load("prompt,model_a,response_a,model_b,response_b,winner\n" + rows)
    assert (Output.objects.filter(status="error", text="").count(), result.ratings) == (2, 1)
    assert "Votes on an output that the spreadsheet has lost, left out: 2." in result.warnings
