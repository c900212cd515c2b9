import pytest

from runner.providers.reasoning import TAGS, split_reasoning


@pytest.mark.parametrize(
    ("text", "reasoning", "answer"),
    [
        ("<think>\nHm\n</think>\n\nParis", "Hm", "Paris"),
        (" <thinking>Hm</thinking>Paris", "Hm", "Paris"),
        ("[THINK]Hm[/THINK]Paris", "Hm", "Paris"),
        ("<think>Hm</think>\n<think>Ah</think>Paris", "Hm\n\nAh", "Paris"),
        ("Hm\n</think>\n\nParis", "Hm", "Paris"),
        ("Hm.</think>Paris", "Hm.", "Paris"),
        ("Hm. </think> 55", "Hm.", "55"),
        ("<thinking>Hm, and", "Hm, and", ""),
    ],
)
def test_reasoning_is_split_from_the_answer(text, reasoning, answer):
    assert split_reasoning(text) == (reasoning, answer)


@pytest.mark.parametrize(
    "text",
    [
        " Paris\n",
        "Wrap it in <think> and </think>\ntags.",
        "Close it with `</think>`.",
        "The tag </think> closes it.",
        '{"stop": "</think>"}',
        "```\n</think>\n```",
    ],
)
def test_a_tag_that_is_only_mentioned_stays(text):
    assert split_reasoning(text) == ("", text)


@pytest.mark.parametrize(("opening", "closing"), TAGS.items())
def test_the_quick_search_misses_no_tag(opening, closing):
    assert split_reasoning(f"{opening}Hmm.") == ("Hmm.", "")
    assert split_reasoning(f"Hmm.{closing}\nYes") == ("Hmm.", "Yes")
