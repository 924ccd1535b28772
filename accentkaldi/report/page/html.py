"""report.html: templates/ filled in, with static/ and the figures inlined."""

import base64
import re
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from accentkaldi import __version__
from accentkaldi.analysis.inference import SMALLEST_GROUP
from accentkaldi.files import write_text
from accentkaldi.report import naming
from accentkaldi.report.people import explored, has_map
from accentkaldi.report.privacy import redacted
from accentkaldi.store.results import Results

HERE = Path(__file__).parent
STYLES = ("page", "tables", "explorer")
# In this order they make one script, in which each file may use those before it.
SCRIPTS = (
    "dom", "data", "state", "colours", "saving", "plot", "gestures", "map", "search",
    "geography", "audio", "passage", "panel", "standing", "sounds", "speaker", "progress",
    "tree", "page",
)  # fmt: skip
FILTERS = (
    naming.number, naming.interval, naming.percent, naming.probability, naming.count,
    naming.duration, naming.p_value,
)  # fmt: skip
MEDIA_TYPES = {".svg": "image/svg+xml", ".pdf": "application/pdf"}


def write_page(results: Results, **content: Any) -> None:
    def embedded(file: str) -> str | None:
        """A file's contents as an address, so that the page can be sent alone."""
        if not (path := results.folder / file).exists():
            return None
        encoded = base64.b64encode(path.read_bytes()).decode()
        return f"data:{MEDIA_TYPES[path.suffix]};base64,{encoded}"

    templates = Environment(
        loader=FileSystemLoader(HERE / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    templates.filters.update({function.__name__: function for function in FILTERS})
    templates.filters["with_phones_whole"] = _with_phones_whole
    templates.filters["redacted"] = lambda text: redacted(str(text), results)
    templates.globals.update(
        content,
        results=results,
        embedded=embedded,
        explored=explored(results).index,
        has_map=has_map(results),
        SMALLEST_GROUP=SMALLEST_GROUP,
        METHODS=naming.METHODS,
        version=__version__,
        styles=_joined(STYLES, "css"),
        scripts=_joined(SCRIPTS, "js"),
    )
    write_text(results.report, templates.get_template("report.html").render())


def _with_phones_whole(text: str) -> Markup:
    """A browser would break a line after the first slash of /ɝ/."""
    return Markup(re.sub(r"/[^\s/]+/", r'<span class="ipa">\g<0></span>', escape(text)))


def _joined(names: tuple[str, ...], kind: str) -> str:
    return "\n".join((HERE / f"static/{name}.{kind}").read_text("utf-8") for name in names)
