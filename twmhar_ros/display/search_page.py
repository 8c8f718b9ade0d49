"""The commander's page. It is one file that fetches nothing but the search's own data."""

import base64
import hashlib
from pathlib import Path

import jinja2
from markupsafe import Markup

from twmhar_ros.display.search_documents import view_document
from twmhar_ros.search.building import Snapshot

FOLDER = Path(__file__).parents[1] / "data" / "search_page"
SCRIPTS = ("elements.js", "map.js", "list.js", "main.js")


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def page(snapshot: Snapshot | None = None) -> str:
    """Holds the snapshot or, with none, follows the server that it came from."""
    script = "\n".join((FOLDER / name).read_text("utf-8") for name in SCRIPTS)
    style = (FOLDER / "style.css").read_text("utf-8")
    template = jinja2.Environment(autoescape=True).from_string(
        (FOLDER / "page.html.jinja").read_text("utf-8")
    )
    return template.render(
        view=snapshot and view_document(snapshot),
        script=Markup(script),
        style=Markup(style),
        policy=f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}; "
        "img-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'",
    )
