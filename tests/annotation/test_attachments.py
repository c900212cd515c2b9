"""From a table and its ZIP to what a rater's token can fetch."""

import base64
import hashlib
import json
from io import BytesIO

import av
import mutagen
import numpy as np
import pytest
from django.core.management import CommandError
from PIL import Image

from annotation.rating.attachments import type_tells
from runner.models.runs import Output
from tests.media_files import MARK, image, pdf, write_table

PICTURES = {"zebra.png": image(colour="red"), "lynx.png": image(colour="blue"), "brief.pdf": pdf()}
INLINE = {
    "type": "image_url",
    "image_url": {"url": "data:image/png;base64," + base64.b64encode(image()).decode()},
}
ROWS = [
    {
        "case_id": "sky",
        "messages": [{"role": "user", "content": [{"type": "text", "text": "Recolour this"}, INLINE]}],
        "attachments": "brief.pdf",
        "model": model,
        "output": "",
        "output_attachments": f"{model}.png",
    }
    for model in ("zebra", "lynx")
]
CLAIM = "/api/v1/projects/default/queues/q/claim/"


@pytest.fixture(autouse=True)
def storage(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "stored"
    return settings.MEDIA_ROOT


@pytest.fixture
def queue(cli, tmp_path, ana, ben):
    cli("outputs", "import", *write_table(tmp_path, ROWS, PICTURES), "--suite", "edits")
    cli("queue", "create", "q", "--suite", "edits", "--pairwise")


def colours(api, item):
    files = [b"".join(api.get(output["attachments"][0]["url"])) for output in item["outputs"]]
    return [Image.open(BytesIO(file)).getpixel((60, 40)) for file in files]


def test_each_reviewer_gets_the_pictures_on_their_own_sides(queue, api_for, ana, ben):
    seen = []
    for api in (api_for(ana), api_for(ben)):
        item = api.post(CLAIM).json()
        seen.append(colours(api, item))
        api.post(f"/api/v1/assignments/{item['assignment']}/rating/", {"choice": "left"})
    assert sorted(seen[0]) == [(0, 0, 255), (255, 0, 0)]
    assert seen[1] == seen[0][::-1]


def test_no_address_header_or_file_names_the_model(queue, api_for, ana):
    api = api_for(ana)
    item = api.post(CLAIM).json()
    files = [file for holder in (item, *item["messages"], *item["outputs"]) for file in holder["attachments"]]
    assert [file["kind"] for file in files] == ["pdf", "image", "image", "image"]
    fetched = json.dumps(item).encode()
    for file in files:
        response = api.get(file["url"], headers={"Accept": "image/png"})
        assert response.status_code == 200
        fetched += response.serialize_headers() + b"".join(response)
    for secret in (MARK, "zebra", "lynx", *(hashlib.sha256(one).hexdigest() for one in PICTURES.values())):
        assert secret.encode() not in fetched


@pytest.mark.parametrize("file_format", ["JPEG", "WEBP", "GIF"])
def test_images_of_different_types_reach_a_rater_as_one_type(cli, tmp_path, api_for, ana, file_format):
    frames = {"save_all": True, "append_images": [Image.new("RGB", (64, 48))]} if file_format == "GIF" else {}
    pictures = PICTURES | {"lynx.png": image(file_format, colour="blue", **frames)}
    cli("outputs", "import", *write_table(tmp_path, ROWS, pictures), "--suite", "edits")
    cli("queue", "create", "q", "--suite", "edits", "--pairwise")
    api = api_for(ana)
    sent = [api.get(output["attachments"][0]["url"]) for output in api.post(CLAIM).json()["outputs"]]
    assert {(each["Content-Type"], each["Content-Disposition"][-4:-1]) for each in sent} == {
        ("image/png", "png")
    }

    def looks(files):
        opened = [Image.open(BytesIO(file)) for file in files]
        return {(each.convert("RGBA").tobytes(), getattr(each, "n_frames", 1)) for each in opened}

    assert looks(map(b"".join, sent)) == looks([pictures["zebra.png"], pictures["lynx.png"]])


def tone(extension, codec, rate):
    """Half a second of 440 Hz, at half of the loudest."""
    saved = BytesIO()
    with av.open(saved, "w", {"m4a": "ipod"}.get(extension, extension)) as file:
        stream = file.add_stream(codec, rate, layout="mono")
        wave = 0.5 * np.sin(2 * np.pi * 440 * np.arange(rate // 2) / rate)
        frame = av.AudioFrame.from_ndarray(wave[None].astype("float32"), "flt", "mono")
        frame.sample_rate, frame.pts = rate, 0
        file.mux([*stream.encode(frame), *stream.encode()])
    return saved.getvalue()


@pytest.mark.parametrize(
    "other",
    [
        ("mp3", "libmp3lame", 44_100),
        ("m4a", "aac", 24_000),
        ("ogg", "libopus", 48_000),
        ("flac", "flac", 8000),
    ],
)
def test_sounds_of_different_types_reach_a_rater_as_one_type(cli, tmp_path, api_for, ana, other):
    files = PICTURES | {"zebra.png": tone("wav", "pcm_s16le", 22_050), "lynx.png": tone(*other)}
    cli("outputs", "import", *write_table(tmp_path, ROWS, files), "--suite", "edits")
    cli("queue", "create", "q", "--suite", "edits", "--pairwise")
    api, headers = api_for(ana), set()
    for output in api.post(CLAIM).json()["outputs"]:
        sent = api.get(url := output["attachments"][0]["url"])
        content = b"".join(sent)
        assert api.get(url, HTTP_RANGE="bytes=100-199").content == content[100:200]
        about = mutagen.File(BytesIO(content))
        info = about.info
        headers.add(
            (sent["Content-Type"], info.sample_rate, info.bits_per_sample, info.channels, str(about.tags))
        )
        assert info.length == pytest.approx(0.5, abs=0.05)
        heard = np.hstack([frame.to_ndarray()[0] for frame in av.open(BytesIO(content)).decode()]) / 2**31
        middle = heard[4800:19200]
        assert np.abs(np.fft.rfft(middle)).argmax() / 0.3 == pytest.approx(440)
        assert middle.std() == pytest.approx(0.5 / 2**0.5, rel=0.06)
    assert [each[:4] for each in headers] == [("audio/wav", 48_000, 24, 1)]


def test_a_lone_output_has_the_type_of_the_other_cases(cli, tmp_path, api_for, ana):
    # The second model's only case comes long after the suite's first.
    rows = [ROWS[at == 24] | {"case_id": str(at), "prompt": f"Picture {at}"} for at in range(25)]
    pictures = PICTURES | {"lynx.png": image("JPEG")}
    cli("outputs", "import", *write_table(tmp_path, rows, pictures), "--suite", "edits")
    assert [type_tells(each.case, "output-0", each.attachments[0]) for each in Output.objects.all()] == [
        True
    ] * 25


def test_a_file_is_for_the_holder_of_the_assignment_alone(queue, api_for, client_for, client, ana, ben, lead):
    url = api_for(ana).post(CLAIM).json()["attachments"][0]["url"]
    assert client_for(ana).get(url).status_code == 200
    assert client_for(ana).get(url.replace("/0/", "/1/")).status_code == 404
    assert [client_for(other).get(url).status_code for other in (ben, lead)] == [404, 404]
    assert client.get(url).status_code == 401
    ana.memberships.all().delete()
    assert client_for(ana).get(url).status_code == 404


def test_an_attachments_content_is_part_of_the_dataset_id_and_its_name_is_not(cli, tmp_path):
    ids = []
    for number, (name, colour) in enumerate([("a.png", "red"), ("b.png", "red"), ("a.png", "blue")]):
        rows = [{"prompt": "What is it?", "attachments": name, "model": "zebra", "output": "A flag"}]
        table = write_table(tmp_path, rows, {name: image(colour=colour)})
        ids.append(cli("outputs", "import", *table, "--suite", f"s{number}", "--json")["dataset_id"])
    assert ids[0] == ids[1] != ids[2]


def test_a_bad_file_is_refused_with_its_line_and_nothing_is_stored(cli, tmp_path, storage):
    table = write_table(tmp_path, ROWS, PICTURES | {"lynx.png": b"<svg><script/></svg>"})
    with pytest.raises(CommandError, match=r"(?i)line 2.*lynx.png"):
        cli("outputs", "import", *table, "--suite", "edits")
    assert not storage.exists()


def test_an_export_imports_again_with_its_attachments(queue, cli, tmp_path, project):
    cli("outputs", "export", "--suite", "edits", "--format", "csv", "--output", tmp_path / "again.csv")
    cli("outputs", "import", tmp_path / "again.csv", "--suite", "copy")
    first, second = (
        sorted(
            Output.objects.filter(case__suite__name=name).values_list(
                "run__model", "attachments", "case__content_hash"
            )
        )
        for name in ("edits", "copy")
    )
    assert first == second
