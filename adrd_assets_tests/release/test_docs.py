"""The docs' commands, settings and links are the product's own."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from adrd_assets.cli.main import app
from adrd_assets.errors import InputError
from adrd_assets.settings.loading import load_settings

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def list_blocks(page, *languages):
    return re.findall(rf"^```({'|'.join(languages)})\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def test_the_walkthrough_runs(tmp_path):
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, code in list_blocks(ROOT / "docs" / "walkthrough.md", "sh", "python"):
        program = ["sh", "-ec"] if language == "sh" else [sys.executable, "-c"]
        done = subprocess.run([*program, code], cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
    assert "female" in done.stdout and "is_headline" in done.stdout


@each_page
def test_commands_parse(page):
    for _, code in list_blocks(page, "sh"):
        for line in re.findall(r"^(?:\.venv/bin/)?adrd ([^>|\n]*)", code, re.MULTILINE):
            command, words = typer.main.get_command(app), shlex.split(line, comments=True)
            while hasattr(command, "commands"):
                command = command.commands[words.pop(0)]
            assert command.make_context("adrd", words).params


@each_page
def test_settings_load(page, tmp_path):
    for _, code in list_blocks(page, "yaml"):
        (tmp_path / "study.yaml").write_text(code)
        try:
            load_settings(tmp_path)
        except InputError as error:
            assert "there is no file at" in str(error)


@each_page
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
