"""The manual's examples run."""

import re
import shlex
import shutil

import pytest

from tests.support import DATA, ROOT, TARGETS, run


@pytest.fixture
def _desk(tmp_path, monkeypatch):
    shutil.copy(DATA / "reference" / "ring.png", tmp_path / "cell.png")
    shutil.copy(TARGETS / "bandpass-580.csv", tmp_path / "filter.csv")
    monkeypatch.chdir(tmp_path)


def blocks(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL)
    assert found
    return found


@pytest.mark.usefixtures("_desk")
def test_python_examples():
    namespace = {}
    for block in blocks("python.md", "python"):
        exec(block, namespace)
    assert namespace["better"].error <= namespace["designs"][0].error


@pytest.mark.usefixtures("_desk")
def test_command_examples():
    for line in "".join(blocks("commands.md", "console")).splitlines():
        run(*shlex.split(line.removeprefix("$ linkedvae "), comments=True))
