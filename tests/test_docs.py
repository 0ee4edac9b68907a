import ast
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from spamboost.cli.commands import spamboost as group
from tests.support import HAM, ROOT, SPAM, blocks, make_maildir, run

PAGES = ["README.md", "models/README.md", *(f"docs/{path.name}" for path in sorted(ROOT.glob("docs/*.md")))]
LAYERS = ["errors", "text", "workers", "message", "sources", "tokens", "learning", "model", "verdict", "api"]
LAYERS += ["evaluation", "delivery", "cli", "__main__"]


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "(?:sh|python)")])
def test_the_examples_run(page, home):
    shutil.copytree(ROOT / "data", "data")
    make_maildir(make_maildir(home / "Maildir", [HAM]) / ".Junk", [SPAM])
    for script in blocks(page, "sh"):
        subprocess.run(["sh", "-ec", script], check=True, stdin=subprocess.DEVNULL)
    for program in blocks(page, "python"):
        exec(program, {})


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", (ROOT / page).read_text()):
        path = (ROOT / page).parent / target if target else ROOT / page
        assert path.exists(), target
        if anchor:
            titles = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [title.lower().replace(" ", "-") for title in titles]


@pytest.mark.parametrize("command", group.commands)
def test_each_command_has_an_example_and_each_option_is_documented(command):
    assert f"Examples:\n    spamboost {command}" in run(command, "--help").stdout.decode()
    manual = "".join((ROOT / page).read_text() for page in PAGES)
    for option in group.commands[command].params:
        assert not option.opts[0].startswith("-") or option.opts[0] in manual


def test_shell_completion(monkeypatch):
    for name, value in {
        "_SPAMBOOST_COMPLETE": "bash_complete",
        "COMP_WORDS": "spamboost cl",
        "COMP_CWORD": "1",
    }.items():
        monkeypatch.setenv(name, value)
    assert run().stdout == b"plain,classify\n"


def test_imports_run_one_way():
    for path in ROOT.glob("spamboost/**/*.py"):
        layer = Path(path.relative_to(ROOT).parts[1]).stem
        for node in ast.walk(ast.parse(path.read_text())):
            if layer in LAYERS and isinstance(node, ast.ImportFrom) and node.module.startswith("spamboost"):
                used = [*node.module.split("."), node.names[0].name][1]
                assert used == "__version__" or LAYERS.index(used) <= LAYERS.index(layer), (path, used)
                assert layer != "learning" or used == "learning", path
