"""report.html: templates/ filled in, with static/ and the figures inlined."""

import base64
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from accentkaldi import __version__
from accentkaldi.files import write_text
from accentkaldi.report import naming
from accentkaldi.store.results import Results

HERE = Path(__file__).parent
STYLES = ("page", "tables", "explorer")
# In this order they make one script, in which each file may use those before it.
SCRIPTS = (
    *("dom", "data", "state", "colours", "plot", "gestures", "map", "geography"),
    *("audio", "passage", "panel", "sounds", "tree", "page"),
)


def write_page(results: Results, **content: Any) -> None:
    def embedded(file: str) -> str | None:
        """As an image, so that nothing in the SVG can touch the page."""
        path = results.folder / f"{file}.svg"
        if not path.exists():
            return None
        return f"data:image/svg+xml;base64,{base64.b64encode(path.read_bytes()).decode()}"

    templates = Environment(
        loader=FileSystemLoader(HERE / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    for function in (
        naming.number,
        naming.interval,
        naming.percent,
        naming.probability,
        naming.count,
    ):
        templates.filters[function.__name__] = function
    templates.filters["without_paths"] = lambda text: naming.without_paths(str(text), results)
    templates.globals.update(
        content,
        results=results,
        embedded=embedded,
        METHODS=naming.METHODS,
        version=__version__,
        styles=_joined(STYLES, "css"),
        scripts=_joined(SCRIPTS, "js"),
    )
    write_text(results.report, templates.get_template("report.html").render())


def _joined(names: tuple[str, ...], kind: str) -> str:
    return "\n".join((HERE / f"static/{name}.{kind}").read_text("utf-8") for name in names)
