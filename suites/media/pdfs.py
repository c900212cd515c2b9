"""PDFs reduced to their pages: no document properties, scripts, actions or embedded files."""

from io import BytesIO

from pypdf import PdfReader, PdfWriter
from pypdf.generic import ArrayObject, DictionaryObject, NameObject, PdfObject, StreamObject

from evalsite.errors import Refusal
from suites.media.images import strip_jpeg

MAX_PAGES = 2_000

_METADATA = ("/Metadata", "/PieceInfo", "/LastModified", "/AF", "/AA", "/PTEX.InfoDict", "/PTEX.FileName")
# These map names of the author's choosing to the page's fonts, images and glyphs.
_NAME_TABLES = ("/Font", "/XObject", "/CharProcs", "/ExtGState", "/ColorSpace", "/Pattern", "/Shading")
# Filled-in fields, stamps and highlights are part of what a page shows, so their appearance is kept.
_APPEARANCE = ("/Type", "/Subtype", "/Rect", "/AP", "/AS", "/F", "/QuadPoints", "/C", "/CA", "/Contents")
_NOT_SHOWN = ("/Link", "/Popup", "/FileAttachment", "/Screen", "/Movie", "/Sound", "/RichMedia", "/3D")


def clean_pdf(content: bytes) -> bytes:
    reader = PdfReader(BytesIO(content))
    if reader.is_encrypted and not reader.decrypt(""):
        raise Refusal("is locked with a password. Save a copy without one")
    if not 1 <= len(reader.pages) <= MAX_PAGES:
        raise Refusal(f"has {len(reader.pages):,} pages, and 1 to {MAX_PAGES:,} are taken")
    writer = PdfWriter()
    writer.metadata = None
    seen: set[int] = set()
    for page in reader.pages:
        annotations = [entry.get_object() for entry in page.annotations or ()]
        page[NameObject("/Annots")] = ArrayObject(
            DictionaryObject({key: value for key, value in annotation.items() if key in _APPEARANCE})
            for annotation in annotations
            if isinstance(annotation, DictionaryObject) and annotation.get("/Subtype") not in _NOT_SHOWN
        )
        _strip(page, seen)
        writer.add_page(page, excluded_keys=("/B", "/Thumb", "/PresSteps"))
    saved = BytesIO()
    writer.write(saved)
    return saved.getvalue()


def _strip(page: PdfObject, seen: set[int]) -> None:
    """Remove metadata before the page is copied, or it would travel along as unreferenced objects."""
    waiting = [("", page)]
    while waiting:
        role, entry = waiting.pop()
        target = entry.get_object()
        if not isinstance(target, ArrayObject | DictionaryObject) or (
            target is not page and id(target) in seen
        ):
            continue
        seen.add(id(target))
        if isinstance(target, ArrayObject):
            waiting.extend(("", child) for child in target)
            continue
        if role not in _NAME_TABLES:
            for key in _METADATA:
                target.pop(key, None)
        if isinstance(target, StreamObject) and target.get("/Filter") in ("/DCTDecode", ["/DCTDecode"]):
            target._data = strip_jpeg(target._data)
        waiting.extend((key, child) for key, child in target.items() if key != "/Parent")
