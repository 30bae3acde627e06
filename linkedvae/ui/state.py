"""The one model of the process, and each visitor's own work."""

import re
import threading
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
import streamlit as st

from linkedvae.documents.project import Project, Shape
from linkedvae.errors import LinkedVAEError
from linkedvae.learning.model import Model, load_model
from linkedvae.optics import colour
from linkedvae.optics.goal import Goal
from linkedvae.optics.presets import Band, preset
from linkedvae.search.appraisal import nearest_class
from linkedvae.shapes.classes import CLASSES, make_shape
from linkedvae.solvers import pool

KEPT = "kept:"  # Widgets whose key starts so are part of the project.


def _load_everything() -> None:
    with suppress(LinkedVAEError):  # The page that needs the damaged part will say so.
        model, mask = load_model(), make_shape("plus")
        colour.spectral_locus()
        model.vae.spectra("shape", model.vae.encode("shape", mask[None]))
        model.surrogate.predict(mask[None])
        pool.start()
        model.surrogate.pull_back(mask[None], lambda values: (values, np.ones_like(values)))
        nearest_class(model, mask)


@cache
def warm_up() -> None:
    """Once a process, after the first paint."""
    threading.Thread(target=_load_everything, daemon=True).start()


def new_project() -> Project:
    grid = load_model().wavelengths_nm
    band = Band(float(np.quantile(grid, 0.55)), max(float(np.ptp(grid)), 1) / 6)
    return Project(load_model().identity, preset("band-pass", grid, "R", band, band, high=0.7))


def work() -> Project:
    if "project" not in st.session_state:
        st.session_state.project = new_project()
    project: Project = st.session_state.project
    return project


def open_project(project: Project) -> None:
    for key in [key for key in st.session_state if str(key).startswith((KEPT, "result:"))]:
        del st.session_state[key]
    st.session_state.update({key: value for key, value in project.settings.items() if key.startswith(KEPT)})
    st.session_state.project = project
    set_target(project.target)


def set_target(target: Goal | None) -> None:
    """From anywhere but the sketch, which then shows it."""
    work().target = target
    st.session_state.target_edition = st.session_state.get("target_edition", 0) + 1


def kept(name: str) -> dict[str, Any]:
    """The keywords that make a widget's value outlast its page, a reload and a restart."""
    return {"key": KEPT + name, "persist_state": "session"}


def recall(name: str, default: Any = None) -> Any:
    return st.session_state.get(KEPT + name, default)


def remember(name: str, value: object) -> None:
    st.session_state[KEPT + name] = value


@cache
def _examples(model: Model) -> dict[str, Shape]:
    return {f"Example: {name}": Shape(make_shape(name, 3), model.stack) for name in CLASSES}


def shelf() -> dict[str, Shape]:
    """Every shape that a picker offers."""
    designs = {f"Design {rank}": Shape(d.mask, d.stack) for rank, d in enumerate(work().designs or (), 1)}
    return work().shapes | designs | _examples(load_model())


def shelve(name: str, shape: Shape) -> str:
    """Keep a shape, replacing none. Returns the name that it has."""
    shapes = work().shapes
    same = (
        known
        for known, other in shapes.items()
        if other.stack == shape.stack and np.array_equal(other.mask, shape.mask)
    )
    if found := next(same, None):
        return found
    stem, taken = (
        re.sub(r"^[\s=+@-]+", "", name)[:60] or "Shape",
        shelf(),
    )  # A table's download must not hold a formula.
    name = next(n for n in (stem, *(f"{stem} ({i})" for i in range(2, len(taken) + 3))) if n not in taken)
    shapes[name] = shape
    return name
