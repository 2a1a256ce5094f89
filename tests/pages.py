"""The README and the manual, as blocks of code and links."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCED = re.compile(r"^( *)```(.*?)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Block:
    line: int
    language: str
    mark: str
    """What follows the language after the fence."""
    text: str


def blocks_of(page):
    text = page.read_text(encoding="utf-8")
    for match in FENCED.finditer(text):
        language, _, mark = match[2].partition(" ")
        body = re.sub(f"(?m)^{match[1]}", "", match[3])
        yield Block(text.count("\n", 0, match.start()) + 1, language, mark, body)


def commands_of(block):
    """Each command's words, and the exit code that its comment promises."""
    for line in block.text.replace("\\\n", " ").splitlines():
        if words := shlex.split(line, comments=True):
            promised = re.search(r"# exits with (\d+)", line)
            yield words, int(promised[1]) if promised else 0


def prose_of(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def links_of(page):
    return re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose_of(page)))


def anchors_of(page):
    """As GitHub makes them."""
    anchors = []
    for heading in re.findall(r"(?m)^#+ (.*)", prose_of(page)):
        slug = re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
        anchors.append(next(a for a in (slug, *(f"{slug}-{n}" for n in range(1, 9))) if a not in anchors))
    return anchors
