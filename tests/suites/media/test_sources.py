import base64
import hashlib
import zipfile

import pytest

from evalsite.errors import Refusal
from suites.media import sources
from suites.media.attachments import file_name
from suites.media.sources import open_media
from suites.media.store import encode_attachment, is_stored
from tests.media_files import MARK, image, sound

FILES = {"pictures/Café, day.png": image(), "tone.wav": sound(), "a/same.png": image(), "b/same.png": image()}
BOTH = [
    {"sha256": hashlib.sha256(image()).hexdigest(), "media_type": "image/png"},
    {"sha256": hashlib.sha256(sound()).hexdigest(), "media_type": "audio/wav"},
]


@pytest.fixture(autouse=True)
def storage(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "stored"
    return settings.MEDIA_ROOT


@pytest.fixture
def folder(tmp_path):
    for name, content in FILES.items():
        (tmp_path / "media" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "media" / name).write_bytes(content)
    return tmp_path / "media"


@pytest.fixture
def archive(tmp_path):
    with zipfile.ZipFile(tmp_path / "media.zip", "w") as file:
        for name, content in FILES.items():
            file.writestr(f"zipped folder/{name}", content)
    return tmp_path / "media.zip"


@pytest.fixture(params=["folder", "archive"])
def path(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize(
    "cell",
    [
        "pictures/Café, day.png; tone.wav",
        "Pictures\\cafe\u0301, day.PNG, ./tone.wav\n",
        '["pictures/Café, day.png", "tone.wav"]',
        [f"data:image/gif;base64,{base64.b64encode(image()).decode()}", "tone.wav"],
    ],
    ids=range(4),
)
def test_every_spelling_finds_the_same_files(path, cell):
    with open_media(path) as media:
        assert media.attach(cell) == BOTH


def test_nothing_is_stored_until_asked_and_then_only_once(path, storage):
    for _ in range(2):
        with open_media(path) as media:
            (attachment,) = {file_name(one): one for one in media.attach("a/same.png; b/same.png")}.values()
            assert not is_stored(2, attachment)
            media.store(1)
    assert len(list(storage.rglob("*.png"))) == 2
    assert MARK.encode() not in base64.b64decode(encode_attachment(1, attachment).base64)


def test_an_exported_name_is_found_in_its_own_project_only(folder):
    with open_media(folder) as media:
        attachments = media.attach("tone.wav")
        media.store(1)
    with open_media(None, project_id=1) as media:
        assert media.attach(file_name(attachments[0])) == attachments
    with open_media(None, project_id=2) as media, pytest.raises(Refusal, match="not supplied"):
        media.attach(file_name(attachments[0]))


@pytest.mark.parametrize(
    ("cell", "cause"),
    [("absent.png", "is not in"), ("https://example.org/a.png", "never fetched"), ([{}], "file names")],
)
def test_a_bad_cell_is_refused(path, cell, cause):
    with open_media(path) as media, pytest.raises(Refusal, match=cause):
        media.attach(cell)


def test_a_name_cannot_leave_the_folder(folder, tmp_path):
    (tmp_path / "private.png").write_bytes(image())
    (folder / "link.png").symlink_to(tmp_path / "private.png")
    for name in ("../private.png", "link.png", str(tmp_path / "private.png")):
        with open_media(folder) as media, pytest.raises(Refusal, match="outside"):
            media.attach(name)


def test_an_ambiguous_name_is_not_guessed(archive):
    with open_media(archive) as media, pytest.raises(Refusal, match="could be"):
        media.attach("same.png")


@pytest.mark.parametrize("limit", ["MAX_ATTACHMENT_BYTES", "MAX_UNPACKED_BYTES", "MAX_ZIP_ENTRIES"])
def test_limits_refuse(archive, monkeypatch, limit):
    monkeypatch.setattr(sources, limit, 2)
    with pytest.raises(Refusal, match=r"(larger|more) than"), open_media(archive) as media:
        media.attach("tone.wav")


def test_staff_get_an_inert_copy_in_ranges_and_the_original_as_a_download(
    folder, project, client_for, api_for, engineer, ana, outsider
):
    with open_media(folder) as media:
        name = file_name(media.attach("tone.wav")[0])
        media.store(project.pk)
    client, url = client_for(engineer), f"/p/default/attachments/{name}"
    whole = client.get(url)
    copy = b"".join(whole)
    assert MARK.encode() not in copy
    assert (whole["Content-Type"], whole["X-Content-Type-Options"]) == ("audio/wav", "nosniff")
    assert "sandbox" in whole["Content-Security-Policy"]

    part = client.get(url, headers={"Range": "bytes=10-"})
    assert (part.status_code, part.content) == (206, copy[10:])
    assert client.get(url, headers={"Range": "bytes=99999-"}).status_code == 416

    original = api_for(engineer).get(f"/api/v1/projects/default/attachments/{name}?original=1")
    assert b"".join(original) == sound()
    assert original["Content-Disposition"].startswith("attachment")

    assert client_for(ana).get(url).status_code == 403
    assert client_for(outsider).get(url.replace("default", "elsewhere")).status_code == 404
