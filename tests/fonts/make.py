"""Makes the fonts beside this file, whose every measure the tests know. Needs fontTools and Pillow.

An em is 1000 units. A line reaches 800 above its baseline and 200 below.
"""

import io
from pathlib import Path
from typing import Any

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTCollection, newTable
from fontTools.ttLib.tables.otTables import PaintFormat
from fontTools.ttLib.tables.sbixGlyph import Glyph
from fontTools.ttLib.tables.sbixStrike import Strike
from fontTools.ttLib.tables.TupleVariation import TupleVariation
from PIL import Image

HERE = Path(__file__).parent
# A glyph is its advance, and a box of ink: left, bottom, right and top.
Box = tuple[int, int, int, int]
Glyphs = dict[str, tuple[int, Box | None]]


def font(name: str, glyphs: Glyphs, characters: dict[str, str], is_cff: bool = False) -> Any:
    glyphs = {".notdef": (500, None), **glyphs}
    builder = FontBuilder(1000, isTTF=not is_cff)
    builder.updateHead(created=0, modified=0)
    builder.font.recalcTimestamp = False
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap({ord(character): glyph for character, glyph in characters.items()})
    drawn = {}
    for glyph, (advance, box) in glyphs.items():
        pen = T2CharStringPen(advance, None) if is_cff else TTGlyphPen(None)
        if box:
            left, bottom, right, top = box
            pen.moveTo((left, bottom))
            for corner in [(left, top), (right, top), (right, bottom)]:
                pen.lineTo(corner)
            pen.closePath()
        drawn[glyph] = pen.getCharString() if is_cff else pen.glyph()
    if is_cff:
        builder.setupCFF(name, {}, drawn, {})
    else:
        builder.setupGlyf(drawn)
    builder.setupHorizontalMetrics(
        {glyph: (advance, box[0] if box else 0) for glyph, (advance, box) in glyphs.items()}
    )
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": name, "styleName": "Regular", "fullName": name})
    builder.setupOS2(sTypoAscender=800, sTypoDescender=-200, usWinAscent=800, usWinDescent=200)
    builder.setupPost()
    return builder


def scripts() -> None:
    """Latin that kerns and takes an accent, Hebrew, and an Arabic letter that joins."""
    glyphs: Glyphs = {
        "space": (250, None),
        "A": (600, (100, 0, 500, 700)),
        "V": (650, (100, 0, 550, 500)),
        "acute": (0, (-100, 0, 100, 100)),
        "one": (450, (100, 0, 350, 700)),
        "alef": (500, (50, 0, 450, 600)),
        "bet": (550, (50, 0, 500, 400)),
        "beh": (700, (100, 0, 600, 200)),
        "beh.init": (310, (0, 0, 210, 200)),
        "beh.medi": (420, (0, 0, 420, 200)),
        "beh.fina": (630, (100, 0, 630, 200)),
        "fire": (800, (100, 0, 700, 600)),
    }
    names = ["space", "A", "V", "acute", "one", "alef", "bet", "beh", "fire"]
    characters = dict(zip(" AV\u03011\u05d0\u05d1\u0628\U0001f525", names))
    characters |= {"\u26a1": "fire", "\u2764": "fire"}
    builder = font("Scripts", glyphs, characters, is_cff=True)
    builder.addOpenTypeFeatures("""
        languagesystem DFLT dflt; languagesystem latn dflt; languagesystem arab dflt;
        markClass acute <anchor 0 0> @TOP;
        feature kern { pos A V -150; } kern;
        feature mark { pos base V <anchor 300 600> mark @TOP; } mark;
        feature init { sub beh by beh.init; } init;
        feature medi { sub beh by beh.medi; } medi;
        feature fina { sub beh by beh.fina; } fina;
    """)
    builder.save(HERE / "scripts.otf")


def colors() -> None:
    """Flat layers for the fire and a sequence, and each kind of paint from U+1F600 on."""

    def paint(kind: str, **fields: Any) -> dict[str, Any]:
        return {"Format": PaintFormat[f"Paint{kind}"], **fields}

    def fill(glyph: str, inner: dict[str, Any]) -> dict[str, Any]:
        return paint("Glyph", Glyph=glyph, Paint=inner)

    def line(extend: str) -> dict[str, Any]:
        return {"Extend": extend, "ColorStop": [(0.2, 0), (0.5, 2), (0.9, 1)]}

    def mixed(mode: str) -> dict[str, Any]:
        return paint("Composite", SourcePaint=turned, CompositeMode=mode, BackdropPaint=linear)

    middle = {"centerX": 500, "centerY": 300}
    blue = fill("inner", paint("Solid", PaletteIndex=1, Alpha=0.8))
    turned = paint("RotateAroundCenter", Paint=blue, angle=30, **middle)
    ends = {"x0": 200, "y0": 0, "x1": 600, "y1": 0, "x2": 400, "y2": 500}
    linear = fill("outer", paint("LinearGradient", ColorLine=line("reflect"), **ends))
    circles = {"x0": 400, "y0": 400, "r0": 20, "x1": 500, "y1": 300, "r1": 300}
    radial = paint("RadialGradient", ColorLine=line("repeat"), **circles)
    sweep = paint("SweepGradient", ColorLine=line("pad"), startAngle=30, endAngle=300, **middle)
    skewed = paint("SkewAroundCenter", Paint=blue, xSkewAngle=20, ySkewAngle=10, **middle)
    paints = [
        linear,
        fill("outer", paint("ScaleAroundCenter", Paint=radial, scaleX=1, scaleY=0.7, **middle)),
        fill("outer", sweep),
        paint("ColrLayers", Layers=[paint("ColrGlyph", Glyph="paint0"), skewed]),
        fill("outer", paint("Translate", Paint=turned, dx=300, dy=100)),
        *map(mixed, ["src_in", "dest_out", "dest_atop", "xor", "multiply", "hsl_luminosity"]),
    ]
    painted = {f"paint{index}": one for index, one in enumerate(paints)}
    whole = (1000, (100, -100, 900, 700))
    glyphs: Glyphs = {name: whole for name in ["outer", "fire", "pair", *painted]}
    glyphs |= {"inner": (1000, (300, 100, 700, 500)), "zwj": (0, None), "one": (1000, None)}
    characters = {chr(0x1F600 + index): name for index, name in enumerate(painted)}
    characters |= {"\U0001f525": "fire", "\u200d": "zwj", "1": "one"}
    characters |= {"\u26a1": "fire", "\u2764": "fire"}
    builder = font("Colors", glyphs, characters)
    builder.setupCPAL([[(1, 0, 0, 1), (0, 0, 1, 1), (1, 1, 0, 1)]])
    layered = {"fire": [("outer", 0), ("inner", 1)], "pair": [("outer", 2)]}
    builder.setupCOLR(layered | painted, clipBoxes={name: (0, -200, 1000, 800) for name in painted})
    builder.addOpenTypeFeatures("feature ccmp { sub fire zwj fire by pair; } ccmp;")
    builder.save(HERE / "colors.ttf")


def bitmaps() -> None:
    """A picture half an em wide on the baseline, red above and green below."""
    builder = font("Bitmaps", {"fire": (1000, None)}, {"\U0001f525": "fire"})
    picture, png = Image.new("RGB", (20, 20), "lime"), io.BytesIO()
    picture.paste("red", (0, 0, 20, 10))
    picture.save(png, "PNG")
    strike = Strike(ppem=40, resolution=72)
    strike.glyphs["fire"] = Glyph(
        glyphName="fire", graphicType="png ", imageData=png.getvalue(), originOffsetX=10
    )
    builder.font["sbix"] = newTable("sbix")
    builder.font["sbix"].strikes[40] = strike
    builder.save(HERE / "bitmaps.ttf")


def faces() -> None:
    """A plain face, and a variable one whose advance is its weight plus 100."""
    plain = font("Plain", {"han": (1000, (100, 0, 900, 700))}, {"\u706b": "han"})
    varied = font("Varied", {"han": (200, (0, 0, 100, 700))}, {"\u706b": "han"})
    varied.setupFvar(
        [("wght", 100, 100, 900, "Weight")], [{"location": {"wght": 900}, "stylename": "Black"}]
    )
    # The four corners, then the points that stand for the side bearings.
    moves = [(x, 0) for x in [0, 0, 800, 800, 0, 800, 0, 0]]
    varied.setupGvar({"han": [TupleVariation({"wght": (0, 1, 1)}, moves)]})
    collection = TTCollection()
    collection.fonts = [plain.font, varied.font]
    collection.save(HERE / "faces.ttc")


for make in [scripts, colors, bitmaps, faces]:
    make()
