"""The pictures of the showcase suite."""

import math
from pathlib import Path

from PIL import Image, ImageDraw

SIZE = (480, 320)
BACKGROUND = "#e8e6e1"


def _parcel(pen: ImageDraw.ImageDraw) -> None:
    pen.polygon([(110, 80), (290, 80), (315, 120), (345, 112), (370, 165), (370, 270), (110, 270)], "#c49a62")
    pen.polygon([(290, 80), (315, 120), (345, 112), (370, 165), (300, 150)], "#8d6a3c")
    pen.rectangle((215, 80, 250, 270), "#e2c795")
    pen.line([(300, 150), (322, 185), (305, 205), (330, 240)], "#3d2c16", 5)
    pen.rectangle((125, 205, 200, 250), "white")
    pen.text((162, 228), "FRAGILE", "#b3261e", anchor="mm", font_size=16)


def _wheel(pen: ImageDraw.ImageDraw) -> None:
    def at(degrees: float, radius: float) -> tuple[float, float]:
        return 240 + radius * math.cos(math.radians(degrees)), 160 - radius * math.sin(math.radians(degrees))

    for degrees in range(0, 360, 20):
        ends = [at(degrees, 55), at(degrees + 13, 85)] if degrees == 40 else [at(degrees, 130)]
        pen.line([at(0, 0), *ends], "#5f6368", 2)
    pen.line([at(40, 112), at(40, 130)], "#5f6368", 2)
    pen.circle((240, 160), 142, outline="#202124", width=14)
    pen.circle((240, 160), 12, "#5f6368")


def _display(pen: ImageDraw.ImageDraw) -> None:
    pen.rounded_rectangle((100, 60, 380, 260), 24, "#202124")
    pen.rounded_rectangle((120, 80, 360, 240), 10, "#b9cdb0")
    pen.text((240, 148), "E21", "#1b2a17", anchor="mm", font_size=80)
    pen.text((240, 212), "-2 °C", "#1b2a17", anchor="mm", font_size=26)


def draw_photos(folder: Path) -> None:
    for name, draw in {"parcel": _parcel, "wheel": _wheel, "display": _display}.items():
        image = Image.new("RGB", SIZE, BACKGROUND)
        draw(ImageDraw.Draw(image))
        image.save(folder / f"{name}.png")
