"""Spreadsheet workbooks, read a worksheet at a time."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from evalsite.errors import Refusal
from evalsite.tables import limits

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
LAST_CELL = re.compile(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"')


def is_workbook(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) in SIGNATURES


class Workbook:
    def __init__(self, path: Path, name: str) -> None:
        self.name = name
        self.fraction_read = 0.0
        self._loaded: dict[str, CalamineSheet] = {}
        try:
            with path.open("rb") as file:
                if file.read(2) == b"PK":
                    with ZipFile(file) as archive:
                        limits.check_archive(archive, name)
                        self._check_extent(archive)
                file.seek(0)
                self._book = CalamineWorkbook.from_filelike(file)
        except (BadZipFile, CalamineError) as error:
            raise self._unreadable(error) from None
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.worksheets = [sheet.name for sheet in sheets]
        self.visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]

    def _unreadable(self, error: Exception) -> Refusal:
        return Refusal(f"{self.name} cannot be read as a workbook ({error}). Save it again as XLSX or CSV.")

    def _check_extent(self, archive: ZipFile) -> None:
        """A worksheet is loaded as a full grid, so one stray cell in a far corner would exhaust memory."""
        for member in archive.namelist():
            if member.startswith("xl/worksheets/") and member.endswith(".xml"):
                with archive.open(member) as sheet:
                    last = LAST_CELL.search(sheet.read(4096))
                if last:
                    width = sum((letter - 64) * 26**place for place, letter in enumerate(last[1][::-1]))
                    if width * int(last[2]) > limits.WORKSHEET_CELLS:
                        raise Refusal(
                            f"{self.name} reaches to cell {(last[1] + last[2]).decode()}, past "
                            f"the limit of {limits.WORKSHEET_CELLS:,} cells. Delete unused rows and columns."
                        )

    def rows(self, worksheet: str) -> Iterator[tuple[int, list[Any]]]:
        if worksheet not in self._loaded:
            try:
                self._loaded = {worksheet: self._book.get_sheet_by_name(worksheet)}
            except CalamineError as error:
                raise self._unreadable(error) from None
        sheet = self._loaded[worksheet]
        if sheet.end is None:
            return
        for line, row in enumerate(sheet.iter_rows(), 1):
            self.fraction_read = line / (sheet.end[0] + 1)
            yield line, row
