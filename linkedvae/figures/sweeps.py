"""Errors under noise and under fabrication faults."""

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go

from linkedvae.figures.style import ACCENT, CATEGORIES, figure, literal
from linkedvae.workflows.sensitivity import LatentSweep, Sweep


def noise_figure(sweeps: Mapping[str, LatentSweep], height: int = 340) -> go.Figure:
    """The distribution of the error at each level, for one cell or several."""
    traces: list[dict[str, object]] = [
        {
            "type": "box",
            "x": np.repeat(sweep.levels, sweep.errors.shape[1]).tolist(),
            "y": sweep.errors.ravel().tolist(),
            "name": f"{literal(name)}: {sweep.spectra.source}",
            "showlegend": True,
            "marker": {"color": shade, "size": 3},
            "line": {"width": 1.5},
            "offsetgroup": name,
        }
        for (name, sweep), shade in zip(sweeps.items(), (ACCENT, *CATEGORIES[1:]), strict=False)
    ]
    first = next(iter(sweeps.values()))
    labels = [f"{level:g}<br>{nm:.0f} nm" for level, nm in zip(first.levels, first.movement_nm, strict=True)]
    ticks: dict[str, object] = (
        {"tickvals": first.levels.tolist(), "ticktext": labels, "tickangle": 0} if len(sweeps) == 1 else {}
    )
    title = "Latent noise σ" + (", and mean edge movement" if ticks else "")
    return figure(traces, title, first.error_name, height, xaxis=ticks, yaxis={"rangemode": "tozero"}).update_layout(
        boxmode="group"
    )


def process_figure(name: str, sweep: Sweep, height: int = 240) -> go.Figure:
    trace = {"x": sweep.levels.tolist(), "y": sweep.errors.tolist(), "mode": "lines+markers", "line": {"color": ACCENT}}
    return figure([trace], name.capitalize(), sweep.error_name, height, yaxis={"rangemode": "tozero"})
