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


def report_files(figures: dict[str, Any]) -> dict[str, bytes]:
    page = jinja2.Environment(autoescape=True).from_string(TEMPLATE.read_text())
    confusion = {name: row for name, row in figures["confusion"].items() if row}
    predicted = {name for row in confusion.values() for name in row}
    columns = [name for name in confusion if name in predicted]
    columns += sorted(predicted - set(columns))
    picture = _classes_picture(figures, columns)
    html = page.render(
        figures=figures,
        confusion=confusion,
        columns=columns,
        picture=base64.b64encode(picture).decode(),
    )
    return {"report.html": html.encode(), "classes.png": picture}


@matplotlib.rc_context({"text.parse_math": False})
def _classes_picture(figures: dict[str, Any], columns: list[str]) -> bytes:
    figure, picture = Figure(figsize=(11, 4.4), layout="constrained"), io.BytesIO()
    matrix, scatter = figure.subplots(1, 2)
    names, points = list(figures["by_activity"]), figures["pca"]
    if names:
        counts = np.array([[figures["confusion"][n].get(c, 0) for c in columns] for n in names])
        percent = 100 * counts / counts.sum(axis=1, keepdims=True)
        matrix.imshow(percent, cmap="Blues", vmin=0, vmax=150, aspect="auto")
        for row, column in np.argwhere(percent >= 0.5):
            matrix.text(column, row, f"{percent[row, column]:.0f}", ha="center", va="center")
        matrix.set_xticks(range(len(columns)), columns, rotation=30, ha="right")
        matrix.set_yticks(range(len(names)), names)
    matrix.set(title="Reported, in % of each true class")
    dots = [scatter.plot(*np.transpose(each), ".", ms=4, alpha=0.7)[0] for each in points.values()]
    scatter.set(title="The decoder's features", xlabel="first component", ylabel="second component")
    figure.legend(dots, list(points), loc="outside right upper")
    figure.suptitle(figures["data"])
    figure.savefig(picture, format="png")
    return picture.getvalue()
