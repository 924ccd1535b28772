"""One look for every figure: colour-blind safe, editable text, and the same bytes each time."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib
from cycler import cycler
from matplotlib.figure import Figure
from matplotlib.font_manager import FontEntry, fontManager

from accentkaldi.files import atomic

# Okabe and Ito's colours without their faint yellow, then Tol's wine and sand. Shapes help them.
COLOURS = (
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#222222",
    "#882255", "#ddcc77",
)  # fmt: skip
MARKERS = ("o", "s", "^", "D", "v")
MISSING = "#bbbbbb"
GREY = "#777777"
INK = "#333333"
RAMP = "viridis"
PAGE_WIDTH = 6.7  # inches: the text width of a journal page
FONT = "DejaVu Sans"  # comes with matplotlib, and covers the IPA
SMALL_FONT = f"{FONT} Latin"
LATIN_AND_IPA = (*range(0x100), *range(0x250, 0x2B0), *map(ord, "ŋœθβχ–−…“”’†"))

STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a name may hold dollar signs
    "font.family": [SMALL_FONT, FONT],
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # else each drawing measures the axes again, to place the title
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "legend.frameon": False,
    "image.cmap": RAMP,
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "accentkaldi",
    "savefig.dpi": 200,
}
NO_DATE: dict[str, dict[str, None]] = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}


@contextmanager
def figure(*paths: Path, size: tuple[float, float] = (PAGE_WIDTH, 4.2)) -> Iterator[Figure]:
    """Yield a figure of `size` inches to draw on, then save it as each .svg, .pdf or .png path."""
    _add_small_font()
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        # SVG keeps names as text, so the viewer's fonts supply the scripts that ours lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        canvas = Figure(figsize=size, dpi=72, layout="constrained")
        yield canvas
        # Left to itself, matplotlib would draw each file twice, and lay it out anew.
        canvas.get_layout_engine().execute(canvas)  # type: ignore[union-attr]
        canvas.set_layout_engine(None)
        for path in paths:
            with atomic(path) as partial:
                canvas.savefig(partial, metadata=NO_DATE.get(path.suffix))
                if path.suffix == ".svg":  # a viewer may have neither font
                    named = f"'{SMALL_FONT}', '{FONT}'".encode()
                    anywhere = f"'{FONT}', Verdana, sans-serif".encode()
                    partial.write_bytes(partial.read_bytes().replace(named, anywhere))


@cache
def _add_small_font() -> None:
    """Each PDF embeds a part of its font, and cutting that from the whole font is slow."""
    path = Path(matplotlib.get_cachedir(), f"accentkaldi-{len(LATIN_AND_IPA)}-letters.ttf")
    if not path.exists():
        from fontTools import subset

        options = subset.Options(layout_features=[], hinting=False, legacy_kern=True)
        options.drop_tables += ["GSUB", "GPOS", "GDEF", "MATH", "FFTM"]
        font, cutter = (
            subset.load_font(fontManager.findfont(FONT), options),
            subset.Subsetter(options),
        )
        cutter.populate(unicodes=LATIN_AND_IPA)
        cutter.subset(font)
        with atomic(path) as partial:
            font.save(partial)
    fontManager.ttflist.append(FontEntry(fname=str(path), name=SMALL_FONT, size="scalable"))


def look(number: int) -> tuple[str, str]:
    """The colour and marker of the group with this number; 45 groups get different pairs."""
    return COLOURS[number % len(COLOURS)], MARKERS[number % len(MARKERS)]


def shorten(name: str, most: int = 28) -> str:
    """A label that leaves room for the plot. Names often differ at their ends, so both stay."""
    line = " ".join(name.split())
    return line if len(line) <= most else f"{line[: most // 2]}…{line[1 - most // 2 :]}"
