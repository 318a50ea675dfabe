"""The manual's examples, the docstrings and the type stubs match the package."""

import doctest
import subprocess
import sys
from pathlib import Path

import stridewise

CRATE = Path(__file__).parents[1]


def test_the_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = (CRATE.parents[1] / "docs" / "python.md").read_text(encoding="utf-8").replace("```", "")
    examples = doctest.DocTestParser().get_doctest(text, {}, "python.md", None, 0)
    for failed, attempted in (doctest.DocTestRunner().run(examples), doctest.testmod(stridewise)):
        assert (failed, attempted > 0) == (0, True)


def test_every_public_name_has_a_docstring():
    items = [getattr(stridewise, name) for name in stridewise.__all__ if name != "__version__"]
    members = [
        member
        for item in items
        for name, member in getattr(item, "__dict__", {}).items()
        if not name.startswith("_")
    ]
    assert [item for item in items + members if not item.__doc__] == []


def test_the_stubs_match_the_extension(tmp_path):
    subprocess.run([sys.executable, "-m", "mypy.stubtest", "stridewise._native"], check=True, cwd=tmp_path)
