"""Small images, sounds and PDFs whose metadata names a generator."""

import json
import zipfile
from io import BytesIO
from pathlib import Path

from PIL import ExifTags, Image, PngImagePlugin
from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject, TextStringObject

MARK = "SecretModel"
SOUNDS = Path(__file__).parent / "suites" / "media" / "sounds"


def image(file_format="PNG", colour="teal", size=(64, 48), orientation=1, **options):
    exif = Image.Exif()
    exif[ExifTags.Base.Software] = MARK
    exif[ExifTags.Base.Orientation] = orientation
    text = PngImagePlugin.PngInfo()
    text.add_text("parameters", MARK)
    picture = Image.new("RGB", size, colour)
    picture.paste("orange", (0, 0, size[0] // 3, size[1] // 3))
    saved = BytesIO()
    picture.save(saved, file_format, exif=exif, pnginfo=text, comment=MARK, xmp=MARK.encode(), **options)
    return saved.getvalue() + MARK.encode()


def sound(extension="wav"):
    """A 440 Hz tone made with FFmpeg, whose title and artist are MARK."""
    return (SOUNDS / f"tone.{extension}").read_bytes()


def pdf(password=None):
    """One page with a picture on it, and a script, a link, an embedded file and metadata at every level."""
    drawn = BytesIO()
    Image.open(BytesIO(image("JPEG"))).save(drawn, "PDF")
    writer = PdfWriter(clone_from=drawn)
    writer.add_metadata({"/Producer": MARK})
    writer.add_attachment("notes.txt", MARK.encode())
    writer.add_uri(0, f"https://example.org/{MARK}", (0, 0, 10, 10))
    packet = StreamObject()
    packet.set_data(MARK.encode())
    script = {NameObject("/S"): NameObject("/JavaScript"), NameObject("/JS"): TextStringObject(MARK)}
    writer.root_object[NameObject("/OpenAction")] = DictionaryObject(script)
    page = writer.pages[0]
    page[NameObject("/AA")] = DictionaryObject({NameObject("/O"): DictionaryObject(script)})
    page["/Resources"]["/XObject"]["/image"][NameObject("/Metadata")] = writer._add_object(packet)
    if password:
        writer.encrypt(password)
    saved = BytesIO()
    writer.write(saved)
    return saved.getvalue()


def write_table(folder, rows, files):
    """Outputs as JSON Lines with a ZIP of `files`. Gives the arguments with which `outputs import` takes them."""
    (folder / "outputs.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    with zipfile.ZipFile(folder / "media.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return folder / "outputs.jsonl", "--media", folder / "media.zip"
