"""One self-contained HTML page of `twmhar evaluate`'s figures."""

import base64
import io
from pathlib import Path
from typing import Any

import jinja2
import matplotlib
import numpy as np
from matplotlib.figure import Figure

TEMPLATE = Path(__file__).parents[1] / "data" / "report.html.jinja"


def report_html(figures: dict[str, Any]) -> str:
    page = jinja2.Environment(autoescape=True).from_string(TEMPLATE.read_text())
    confusion = {name: row for name, row in figures["confusion"].items() if row}
    predicted = {name for row in confusion.values() for name in row}
    columns = [name for name in confusion if name in predicted]
    return page.render(
        figures=figures,
        confusion=confusion,
        columns=columns + sorted(predicted - set(columns)),
        pca=_pca_picture(figures["pca"]) if figures["pca"] else None,
    )


@matplotlib.rc_context({"text.parse_math": False})
def _pca_picture(points: dict[str, list]) -> str:
    figure, picture = Figure(figsize=(7.5, 5), layout="constrained"), io.BytesIO()
    axes = figure.subplots()
    dots = [axes.plot(*np.transpose(each), ".", alpha=0.7)[0] for each in points.values()]
    axes.set(xlabel="first component", ylabel="second component")
    figure.legend(dots, list(points), loc="outside right upper")
    figure.savefig(picture, format="png")
    return base64.b64encode(picture.getvalue()).decode()
