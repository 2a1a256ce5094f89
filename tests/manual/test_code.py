"""Runs each page's blocks in order, in one folder and one Python namespace, as a reader would.

    sh               each command must exit with 0, or as its comment `# exits with N` says
    python           is run
    sh no-run        is only parsed, as is `python no-run`: for what needs a cluster, a GPU or minutes
    text output      each line must be in what the block before it printed
    toml file=NAME   is saved under that name, as is any other language
    toml, text       is parsed; is left alone

A command that opens the window is only parsed.
"""

import shutil
import tomllib
from pathlib import Path

import pytest

from creaselab.cli.main import main, parser_for
from pages import PAGES, ROOT, blocks_of, commands_of

FOR_DEVELOPERS = ("test", "lint", "python")


def run_command(words, promised, only_parse):
    program, arguments = words[0], words[1:] or ["edit"]
    if program == "./run" and arguments[0] in FOR_DEVELOPERS:
        return
    if program not in ("creaselab", "./run"):
        assert only_parse, f"{program} can't be run here; mark its block `sh no-run`"
        return
    try:
        parsed = parser_for(arguments[0]).parse_args(arguments)
    except SystemExit as ended:
        status = ended.code
    else:
        if only_parse or (parsed.command == "edit" and not parsed.screenshot):
            return
        status = main(arguments)
        outputs = getattr(parsed, "output", None) or []
        for path in outputs if isinstance(outputs, list) else [outputs]:
            assert Path(path).exists() or status, f"{' '.join(words)} wrote no {path}"
    assert status == promised, " ".join(words)


def run_block(page, block, names, printed):
    if block.mark.startswith("file="):
        Path(block.mark.removeprefix("file=")).write_text(block.text, encoding="utf-8")
        return
    match block.language, block.mark:
        case "sh", "" | "no-run":
            for words, promised in commands_of(block):
                run_command(words, promised, only_parse=bool(block.mark))
        case "python", "" | "no-run":
            code = compile("\n" * block.line + block.text, str(page), "exec")
            if not block.mark:
                exec(code, names)
        case "text", "output":
            assert [line for line in block.text.splitlines() if line not in printed] == [], printed
        case "toml", "":
            tomllib.loads(block.text)
        case _:
            assert (block.language, block.mark) == ("text", ""), "this file's docstring lists the fences"


def run_page(page, capsys):
    names, printed = {"__name__": "__main__"}, ""
    for block in blocks_of(page):
        try:
            run_block(page, block, names, printed)
        except Exception as error:
            error.add_note(f"in the block at {page.name}:{block.line}")
            raise
        printed = "".join(capsys.readouterr())


@pytest.fixture(autouse=True)
def _folder_with_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_code_runs(page, capsys):
    run_page(page, capsys)


@pytest.mark.parametrize(
    "block",
    [
        "sh\ncreaselab info missing.fold",
        "sh\ncreaselab check examples/crane.fold  # exits with 1",
        "sh no-run\ncreaselab fold a.fold --no-such-flag",
        "sh\npip install .",
        "python\nassert False",
        "text output\nnever printed",
        "\ncreaselab doctor",
    ],
)
def test_a_wrong_block_fails(block, tmp_path, capsys):
    (page := tmp_path / "page.md").write_text(f"```{block}\n```\n")
    with pytest.raises(AssertionError):
        run_page(page, capsys)
