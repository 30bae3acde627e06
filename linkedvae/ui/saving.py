"""Keeping a visitor's project in their own browser, and in a file."""

import base64
import uuid

import streamlit as st

from linkedvae.documents.project import project_bytes, read_project
from linkedvae.errors import LinkedVAEError
from linkedvae.files.source import Upload
from linkedvae.learning.model import load_model
from linkedvae.ui import jobs
from linkedvae.ui.components import mount
from linkedvae.ui.state import new_project, open_project, settings, work
from linkedvae.ui.widgets import as_plain_text, download


def is_restored() -> bool:
    return "stored" in st.session_state


def _snapshot() -> bytes:
    project = work()
    project.settings = dict(sorted((project.settings | settings()).items()))
    return project_bytes(project)


def _open(file: Upload) -> bool:
    try:
        project = read_project(file)
    except LinkedVAEError as error:
        st.session_state.saving_problem = str(error)
        return False
    jobs.abandon_all()
    open_project(project)
    st.session_state.saving_problem = None
    return True


def _restore(found: dict[str, str]) -> None:
    if not is_restored():
        file = Upload("the work saved in this browser", base64.b64decode(found["project"]))
        # What cannot be read is never written over, until the visitor clears it or opens another project.
        st.session_state.may_save = not file.content or _open(file)
        st.session_state.stored = file.content


def _open_upload() -> None:
    if (file := st.session_state.project_file) and _open(Upload(file.name, file.getvalue())):
        st.session_state.may_save = True


def _clear() -> None:
    jobs.abandon_all()
    open_project(new_project())
    st.session_state.update(may_save=True, saving_problem=None)


def project_notices() -> None:
    if problem := st.session_state.get("saving_problem"):
        st.error(as_plain_text(problem))
    if work().designs and work().model != load_model().identity:
        st.info(
            as_plain_text(
                f"These designs were made with the model {work().model}. New work uses {load_model().identity}."
            )
        )


def project_menu() -> None:
    """Call last, once the page has made its changes."""
    if not is_restored():
        asking = st.session_state.setdefault("asking", uuid.uuid4().hex)
        mount("keeper", "keeper", {"asking": asking}, "found", _restore, draws=False)
        return
    content = _snapshot()
    is_changed = st.session_state.may_save and content != st.session_state.stored
    if is_changed:
        st.session_state.stored = None
    mount(
        "keeper",
        "keeper",
        {"project": base64.b64encode(content).decode() if is_changed else ""},
        "found",
        _restore,
        draws=False,
    )
    with st.popover("Project", icon=":material/folder:", width="content"):
        download("Save project", "project.linkedvae", lambda: content)
        st.file_uploader(
            "Open a project, in place of this one", type="linkedvae", key="project_file", on_change=_open_upload
        )
        st.button("Clear", icon=":material/delete:", on_click=_clear, help="Delete all work from this browser.")
