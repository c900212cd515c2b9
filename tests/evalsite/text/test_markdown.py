import re
from html import unescape
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalsite.text import markdown
from evalsite.text.markdown import render_markdown


def visible(text):
    return unescape(re.sub(r"<[^>]+>", "", render_markdown(text).replace("<br>", "\n"))).strip()


@pytest.mark.parametrize(
    "text",
    [
        "Use <div> or List<int>",
        "<script>alert(1)</script>",
        "<!-- a comment --> &lt; &nbsp;",
        "$5 and $10",
        "From $5-$10, or 5$ and 10$, or US$5 and US$6",
        "It costs $20 ($15 on sale), so pay in $ or not in $ at all",
        "echo $HOME/$USER and ${a}/${b}",
        "Prices are $$ or $$$",
        "2*3*4 and x**2 + y**2",
        "call __init__ first",
        "#",
        "-",
        r"\\server\share",
        "[1]: https://example.org/source",
        "handlers[i](event)",
        "[click](javascript:alert(1))",
        "def f():\n    return 1",
        "Roses are red\nviolets are blue",
    ],
)
def test_text_is_shown_as_typed(text):
    assert visible(text) == text


def test_code_keeps_its_indentation_and_is_coloured_by_class():
    text = "```python\n\ndef f():\n\tif x:\n        return '<b>$x$'\n```"
    assert visible(text) == "python\ndef f():\n\tif x:\n        return '<b>$x$'"
    assert '<span class="hl-keyword">def</span>' in render_markdown(text)


@pytest.mark.parametrize(
    ("text", "display"),
    [
        ("So $x^2$.", "inline"),
        ("the $n$th term", "inline"),
        ("So $ x = 2 $.", "inline"),
        ("It is $5, so $2x$ is more", "inline"),
        (r"So \( a_1 * b_1 \).", "inline"),
        (r"So $$\frac{a}{b}$$ holds", "block"),
        ("So:\n\\[\na\n=\nb\n- c\n\\]\nholds", "block"),
        ("1. Step\n   $$\n   \\begin{aligned} a &= b \\\\ c &= d \\end{aligned}\n   $$", "block"),
    ],
)
def test_formulas_become_mathml(text, display):
    assert re.findall(r'<math display="(\w+)"', render_markdown(text)) == [display]


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("| a | b |\n|---|--:|\n| 1 | 2 | surplus |", "2 | surplus"),
        ("```note to the rater\ncode\n```", "note to the rater"),
        ('[site](https://example.org/a "a title")', "site (https://example.org/a a title)"),
        ("![a cat](https://example.org/cat.png)", "a cat (https://example.org/cat.png)"),
        ("> " * 60 + "deep", "deep"),
        ("- " * 60 + "deep", "deep"),
        (r"$\frac{a}{$", r"\frac{a}{"),
        (r"$50% + 7$", "7"),
        (r"$\text{50%,\$5}$", "50%,$5"),
        (r"$\text{<b>bold</b>}$", "<b>bold</b>"),
        (r"$\phantom{hidden}$", r"\phantom{hidden}"),
        ("$$ a $$ and after", "and after"),
    ],
)
def test_nothing_vanishes(text, kept):
    assert kept in visible(text)


def test_a_formulas_lines_stay_apart():
    assert render_markdown(r"$$a = 1 \\ b = 2$$").count("<mtr>") == 2


def test_a_list_keeps_its_own_numbers():
    assert re.findall(r'value="(\d+)"', render_markdown("1. a\n1. b\n7. c")) == ["1", "1", "7"]


def test_each_block_finds_its_direction_and_code_runs_left_to_right():
    html = render_markdown("استخدم `f(x)`\n\n- واحد\n\n```\nx = 1\n```")
    assert re.findall(r'<(\w+) dir="(\w+)"', html) == [
        ("p", "auto"),
        ("code", "ltr"),
        ("ul", "auto"),
        ("pre", "ltr"),
    ]


def test_text_past_the_length_or_time_limit_is_shown_plain(monkeypatch):
    long = "**<b>** " * 20_000
    assert visible(long) == long.strip()
    monkeypatch.setattr(markdown, "MAX_CPU_SECONDS", -1)
    assert visible("**<b>**") == "**<b>**"


class InertHtml(HTMLParser):
    def handle_starttag(self, tag, attrs):
        assert tag not in ("script", "img", "iframe", "style", "svg")
        for name, value in attrs:
            assert name not in ("style", "src")
            assert not name.startswith("on")
            assert name != "href" or value.startswith("https://")


PIECES = [
    *[
        "$",
        "$$",
        r"\(",
        r"\)",
        r"\[",
        r"\]",
        "`",
        "```",
        "\n",
        "\n\n",
        " ",
        "*",
        "[",
        "](",
        ")",
        "![",
        "{",
        "}",
    ],
    *["<script>", '"onclick="', "https://example.org", "javascript:x", r"\text{", r"\href{x}", r"\color{"],
    *["|a|b|\n|:-:|-|\n", "|", "> ", "- ", "x", "&#x3C;img src=x&#x3E;"],
]


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_no_text_becomes_active_content(text):
    InertHtml().feed(render_markdown(text))
