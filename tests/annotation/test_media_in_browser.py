"""What a rater sees of pictures, sounds, PDFs and awkward text."""

import pytest
from playwright.sync_api import expect

from annotation.models.ratings import Rating
from tests.chromium import serious_findings
from tests.media_files import image, pdf, sound, write_table

pytestmark = pytest.mark.slow

FILES = {
    "zebra.png": image(colour="firebrick", size=(800, 600)),
    "lynx.png": image("JPEG", colour="steelblue", size=(800, 600)),
    "brief.pdf": pdf(),
    **{f"tone.{extension}": sound(extension) for extension in ("wav", "mp3", "ogg", "flac")},
}
ARABIC = [
    {"role": "user", "content": "كيف أطبع نصاً في بايثون؟"},
    {"role": "assistant", "content": "هل تريد مثالاً؟"},
    {"role": "user", "content": "نعم، من فضلك."},
]
ARABIC_REPLY = (
    '`print()` هي الدالة المطلوبة:\n\n```python\nprint("مرحبا")\n```\n\n- سهلة\n- سريعة\n\nIn English too.'
)
AWKWARD = r"""Wrap it in <div> and return a List<int>. It costs $5 and $10.

```python
def f(x):
    if x:
        return "<b>"
```

Since $e^{i\pi} = -1$ and \(\mathbf{v} \in \mathbb{R}^n\):
$$
\begin{aligned} x &= \frac{-b \pm \sqrt{b^2-4ac}}{2a} \\ y + z &= \boxed{\sum_{k=1}^n k} \end{aligned}
$$

| Item | Cost |
|---|--:|
| Tea | 12 |

![A chart](SITE/static/never-fetched.png) <img src="/static/never-fetched.png"> [Source](https://example.org/a)"""


@pytest.fixture
def rating_page(cli, tmp_path, visit, ana):
    def open_pair(name, case, zebra, lynx, **options):
        rows = [
            {**case, "model": "zebra", "output": "", **zebra},
            {**case, "model": "lynx", "output": "", **lynx},
        ]
        cli("outputs", "import", *write_table(tmp_path, rows, FILES), "--suite", name)
        cli("queue", "create", name, "--suite", name, "--pairwise")
        page = visit(ana, f"/p/default/queues/{name}/rate/", **options)
        page.wait_for_selector(".now")
        return page

    return open_pair


def vote(page):
    page.keyboard.press("1")
    page.keyboard.press("Enter")
    page.get_by_text("1 rated").wait_for()


def direction(locator):
    return locator.evaluate("element => getComputedStyle(element).direction")


def test_a_rater_rates_an_image_pair_an_audio_pair_and_an_arabic_conversation(rating_page):
    pictures = ({"output_attachments": name} for name in ("zebra.png", "lynx.png"))
    page = rating_page("images", {"prompt": "Draw a flag"}, *pictures)
    for picture in page.locator(".output img").all():
        expect(picture).to_have_js_property("naturalWidth", 800, timeout=30_000)
    assert serious_findings(page) == []
    page.locator(".output img").last.click()
    enlarged = page.locator("dialog.zoom img")
    fitted = enlarged.bounding_box()["width"]
    page.keyboard.press("+")
    assert enlarged.bounding_box()["width"] == pytest.approx(1.5 * fitted, abs=2)
    page.keyboard.press("2")
    assert page.locator("[name=choice]:checked").count() == 0
    page.keyboard.press("Escape")
    vote(page)

    sounds = ({"output_attachments": names} for names in ("tone.wav; tone.ogg", "tone.mp3; tone.flac"))
    page = rating_page("sounds", {"prompt": "Read this aloud", "attachments": "brief.pdf"}, *sounds)
    expect(page.locator("iframe")).to_be_visible()
    expect(page.locator("audio")).to_have_count(4)
    for player in page.locator("audio").all():
        player.focus()
        page.keyboard.press("Space")
        expect(player).to_have_js_property("ended", True, timeout=30_000)
    vote(page)

    page = rating_page(
        "arabic", {"messages": ARABIC}, {"output": ARABIC_REPLY}, {"output": "استخدم الطباعة."}
    )
    assert [direction(turn) for turn in page.locator(".turn .prose p").all()] == ["rtl"] * 3
    reply = page.locator(".output .prose", has_text="print")
    shown = [direction(reply.locator(part).first) for part in ("p", "p code", "pre", "ul", "p:last-child")]
    assert shown == ["rtl", "ltr", "ltr", "rtl", "ltr"]
    vote(page)
    assert Rating.objects.counted().count() == 3


def test_awkward_text_is_shown_as_it_was_written(rating_page, live_server):
    written = AWKWARD.replace("SITE", live_server.url)
    page = rating_page(
        "text", {"prompt": "Explain"}, {"output": written}, {"output": "W" * 300}, color_scheme="dark"
    )
    reply = page.locator(".output .prose", has_text="Wrap it")
    assert "Wrap it in <div> and return a List<int>. It costs $5 and $10." in reply.inner_text()
    assert reply.locator("pre").inner_text().splitlines()[2] == '        return "<b>"'
    above, below = (part.bounding_box() for part in reply.locator("mfrac > *").all())
    assert above["y"] + above["height"] <= below["y"]
    assert reply.locator("math").count() == 3
    fetched = page.evaluate("performance.getEntriesByType('resource').map(entry => entry.name)")
    assert not [address for address in fetched if "never-fetched" in address]
    assert serious_findings(page) == []
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.locator(".read").evaluate("element => element.scrollWidth <= element.clientWidth")
