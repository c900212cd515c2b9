import itertools
import re
import time
import unicodedata
from html import unescape
from html.parser import HTMLParser

import pytest
from django.template import Context, Template
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import rules_core

from evalsite.text import markdown
from evalsite.text.characters import loses_letters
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
        r"Use \d+\.\d+ on D:\logs\*.txt",
        r"sed 's/\(foo\)/\1/; s/\([a-z]*\)\.\$/x/' and \_a\_ \# b",
        "match .*foo.* here",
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
    assert [
        found or "inline" for found in re.findall(r'<math(?: display="(\w+)")?', render_markdown(text))
    ] == [display]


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
        ("| a |\n|---|\n| x\\|y |", "x\\|y"),
        ("[a](https://example.org/é?b&amp;c)", "é?b&amp;c"),
        ("007. Bond", "007"),
        (r"$a \not x$", r"\not x"),
        (r"$\unknown{x}$", r"$\unknown{x}$"),
    ],
)
def test_nothing_vanishes(text, kept):
    assert kept in visible(text)


@pytest.mark.parametrize("name", ["aligned", "align", "align*", "split", "cases", "pmatrix", "bmatrix"])
def test_an_environment_is_drawn_with_its_last_row(name):
    text = rf"$$\begin{{{name}}}x &= 1 \\[4pt] y &= 789 &\end{{{name}}}$$"
    assert "<math" in render_markdown(text)
    assert re.findall(r"[a-z]+|[0-9]+", visible(text)) == ["x", "1", "y", "789"]


@pytest.mark.parametrize(
    ("tex", "drawn"),
    [(r"a \not= b", "a≠b"), (r"a \not\in \mathbb{R}", "a∉ℝ"), (r"x = 1 \tag{7}", "x=1(7)")],
)
def test_a_formula_is_drawn_as_meant(tex, drawn):
    assert visible(f"$${tex}$$") == drawn


@pytest.mark.parametrize("tex", ["{" * 1500 + "x" + "}" * 1500, r"\sqrt " * 600 + "x"])
def test_a_formula_that_nests_too_deep_is_shown_as_source(tex):
    assert visible(f"$${tex}$$") == f"$${tex}$$"


@pytest.mark.parametrize(
    ("text", "runs"),
    [
        ("Python هي لغة برمجة.", "rtl"),
        ("API מאפשר גישה", "rtl"),
        ("سلام means peace in Arabic.", "ltr"),
        ("مرحبا بك\nWelcome to you", "auto"),
        ("Plain English.", "auto"),
    ],
)
def test_a_block_runs_the_way_of_most_of_its_words(text, runs):
    assert render_markdown(text).startswith(f'<p dir="{runs}">')


def test_code_that_a_lexer_chokes_on_is_shown_without_colours():
    code = "int f()" + "\n" * 7000
    html = render_markdown(f"```c\n{code}```\n$x^2$")
    assert f"<code>{code}</code>" in html
    assert "<math" in html


def test_a_pages_texts_share_one_allowance(monkeypatch, rf):
    clock = itertools.count(step=0.01)
    monkeypatch.setattr(time, "thread_time", lambda: next(clock))
    page = Template("{% for text in texts %}{% prose text %}{% endfor %}")
    html = page.render(Context({"request": rf.get("/"), "texts": [f"**bold** {n}" for n in range(300)]}))
    assert html.count("bold") == 300
    assert 0 < html.count("<strong>") < 100


def test_a_formulas_lines_stay_apart():
    assert render_markdown(r"$$a = 1 \\ b = 2$$").count("<mtr>") == 2


def test_a_list_keeps_its_own_numbers():
    assert re.findall(r'value="(\d+)"', render_markdown("1. a\n1. b\n7. c")) == ["1", "1", "7"]


def test_each_block_finds_its_direction_and_code_runs_left_to_right():
    html = render_markdown("استخدم `f(x)`\n\n- واحد\n\n```\nx = 1\n```")
    assert re.findall(r'<(\w+) dir="(\w+)"', html) == [
        ("p", "rtl"),
        ("code", "ltr"),
        ("ul", "rtl"),
        ("li", "rtl"),
        ("pre", "ltr"),
    ]


def test_text_past_the_length_or_time_limit_is_shown_plain(monkeypatch):
    long = "**<b>** " * 20_000
    assert visible(long) == long.strip()
    monkeypatch.setattr(markdown, "MAX_CPU_SECONDS", -1)
    monkeypatch.setattr(markdown, "MAX_REMEMBERED_CHARACTERS", 0)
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


# Markup has no letter or digit of its own outside TeX's commands, and none of those that the words are made of.
MARKUP = [
    *[
        "\n",
        "\n\n",
        " ",
        "*",
        "**",
        "_",
        "`",
        "```",
        "~~",
        "# ",
        "> ",
        "- ",
        "|",
        "\n|-|-|\n",
        "\\",
        "<",
        ">",
        "&",
        ";",
    ],
    *["[", "]", "](https://", "![", "(", ")", '"', ": ", "$", "$$", "\\(", "\\)", "%", "\n===\n", "    "],
]
TEX = [
    *[
        "&",
        "\\\\",
        "{",
        "}",
        "^",
        "_",
        "[",
        "]",
        "%",
        "#",
        " ",
        "=",
        "'",
        "\\not ",
        "\\frac ",
        "\\sqrt ",
        "\\over ",
    ],
    *[
        "\\text ",
        "\\mathbf ",
        "\\left(",
        "\\right)",
        "\\hline ",
        "\\tag ",
        "\\label ",
        "\\overset ",
        "\\boxed ",
    ],
]
WORDS = ["Q", "Z7", "89", "Ж", "字", "ع"]


def pieces(marks, most):
    return st.lists(st.sampled_from(marks) | st.sampled_from(WORDS), min_size=1, max_size=most).map("".join)


ENVIRONMENTS = st.sampled_from(["aligned", "align", "cases", "matrix", "gather", "equation", "unknown"])
FORMULAS = pieces(TEX, 8) | st.builds(r"\begin{{{0}}}{1}\end{{{0}}}".format, ENVIRONMENTS, pieces(TEX, 8))


@settings(max_examples=600, derandomize=True, deadline=None, database=None)
@given(st.lists(pieces(MARKUP, 8) | FORMULAS.map("$${}$$".format), max_size=3).map("".join))
def test_no_letter_or_digit_disappears(text):
    html = re.sub(r'<li[^>]* value="(\d+)"[^>]*>', r"\1", render_markdown(text))
    shown = unicodedata.normalize("NFKC", unescape(re.sub(r"<[^>]+>", "", html)))
    for character in "".join(WORDS):
        assert shown.count(character) >= text.count(character)


PIECES = [*"aé1 \t\n\n#>-+*_`~[]()<!|\\$&=:", "    ", "\n\n", "1. ", "---", "http://a.b", "<http://a.b>"]
SENTENCES = [*" \n\xa0.&", "a b", "\n\n", "\n- ", "\n- a", "**", " **a** ", "**a:**"]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(pieces(PIECES, 25) | pieces(SENTENCES, 12))
def test_the_shortcuts_for_plain_lines_change_nothing(text):
    thorough = markdown._build_parser()
    thorough.disable("lone line")
    thorough.core.ruler.at("inline", rules_core.inline)
    thorough.disable("simple")
    env = {"deadline": float("inf"), "colouring": 0, "any_right_to_left": False, "drawn": []}
    assert markdown._PARSER.render(text, env) == thorough.render(text, env)


@pytest.mark.parametrize(
    ("text", "is_simple"),
    [
        ('Say "a" > b & c.\nNext line', True),
        ("12 steps:\n- **First:** one\n- two **more**.\n\nAfter", True),
        ("1. A numbered list", False),
        ("A heading\n---", False),
        ("- loose\n\n- list", False),
        ("- item\n\n  and more of it", False),
        ("- item\nthat runs on", False),
        ("2**3** is no bold", False),
        ("a <b>", False),
    ],
)
def test_only_sentences_and_bullets_take_the_short_cut(text, is_simple):
    tokens = markdown._PARSER.parse(text, {"deadline": float("inf"), "any_right_to_left": False})
    assert {token.type == "html_block" for token in tokens} == {is_simple}


@pytest.mark.parametrize(
    ("source", "shown", "lost"),
    [
        ("**a1**", "a 1", False),
        ("ab", "ba", False),
        ("aab", "ab", True),
        ("é.", ".", True),
        ("ℝ", "R", False),
    ],
)
def test_a_lost_letter_is_noticed(source, shown, lost):
    assert loses_letters(source, shown) == lost
