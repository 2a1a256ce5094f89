"""The CSS cascade: which value of each property an element declares, before inheritance."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import cssselect2
import tinycss2

from creaselab.formats.line_kinds import parse_colour
from creaselab.formats.readers.safe_xml import Node
from creaselab.formats.readers.text import quoted
from creaselab_mesh.drawing import Repair
from creaselab_mesh.errors import InputError

PROPERTIES = frozenset(
    {
        "clip-path",
        "color",
        "display",
        "fill",
        "mask",
        "opacity",
        "stop-color",
        "stop-opacity",
        "stroke",
        "stroke-dasharray",
        "stroke-opacity",
        "transform",
        "transform-box",
        "transform-origin",
        "visibility",
    }
)
MAX_STYLE_CHARACTERS = 1_000_000
MAX_INLINE_CHARACTERS = 50_000
MAX_SELECTOR_STEPS = 10_000_000

_CHARACTERS_A_STEP = 32
# How the CSS libraries fail on absurd input. They compile selectors to Python.
_OVERWHELMED = (RecursionError, MemoryError, SyntaxError, ValueError, OverflowError)
# A selector that stops short, such as :nth-child(2n+), escapes as one of the built-in errors.
_BAD_SELECTOR = (cssselect2.SelectorError, AttributeError, RuntimeError, StopIteration, TypeError, ValueError)
_TOO_MUCH = "is nested too deeply or has an absurdly long number"
_NEEDS_TOKENIZER = re.compile(r"""["'\\!{\[@]|/\*|\([^();]*+[(;]""")
_EMBEDDED_DATA = re.compile(r"base64,[\w+/=\s]++")
_PAINT_WORDS = ("none", "inherit", "initial", "unset", "currentcolor", "context-", "url(", "var(")

Declaration = tuple[str, str, bool]
"""A property, its value, and whether it is !important."""


class Cascade:
    """The style sheets of one document."""

    def __init__(self, root: Node) -> None:
        self.repairs: list[Repair] = []
        self._parse_inline = cache(parse_declarations)
        self._is_paint = cache(_is_paint)
        self._matched: dict[Node, list[Declaration]] = {}
        self._steps = self._characters = 0
        self._root = root
        matcher = cssselect2.Matcher()
        for sheet in root.iter("style"):
            assert isinstance(sheet, Node)
            if not _is_for_screens(sheet.get("media", "")):
                continue
            text = self._sheet_text(sheet)
            try:
                self._add_rules(matcher, tinycss2.parse_stylesheet(text, True, True), sheet)
            except InputError:
                raise
            except _OVERWHELMED:
                raise InputError(f"{sheet.place}: the style sheet {_TOO_MUCH}") from None
        try:
            if matcher.order:
                self._match(matcher)
        except RecursionError:
            raise InputError("a style rule looks at too many elements at once") from None

    def _match(self, matcher: Any) -> None:
        for element in cssselect2.ElementWrapper.from_html_root(self._root).iter_subtree():
            matched = [each for *_, declarations in matcher.match(element) for each in declarations]
            self._spend(len(matched))
            if matched:
                self._matched[element.etree_element] = matched

    def declared(self, node: Node) -> dict[str, str]:
        """Attributes give way to style sheets, those to `style`, and all to !important."""
        values = {name: value.strip() for name, value in node.attrib.items() if name in PROPERTIES}
        declarations = [*self._matched.get(node, ()), *self._parse_inline(node.get("style", ""))]
        for name, value, _ in sorted(declarations, key=lambda declaration: declaration[2]):
            if name != "stroke" or name not in values or self._is_paint(value):
                values[name] = value
        return values

    def _sheet_text(self, sheet: Node) -> str:
        text = _EMBEDDED_DATA.sub("", sheet.text or "")
        self._characters += len(text)
        if self._characters > MAX_STYLE_CHARACTERS:
            raise InputError(f"{sheet.place}: styles pass the limit of {MAX_STYLE_CHARACTERS:,} characters")
        return text

    def _add_rules(self, matcher: Any, rules: Iterable[Any], sheet: Node) -> None:
        for rule in rules:
            if rule.type == "qualified-rule":
                self._add_rule(matcher, rule, sheet)
            elif rule.type == "error":
                self._skip(sheet, "A broken style rule was skipped.")
            elif rule.lower_at_keyword == "import":
                self._skip(sheet, "An imported style sheet was skipped, since no other file is opened.")
            elif rule.lower_at_keyword == "media" and _is_for_screens(tinycss2.serialize(rule.prelude)):
                self._add_rules(matcher, tinycss2.parse_rule_list(rule.content or [], True, True), sheet)

    def _add_rule(self, matcher: Any, rule: Any, sheet: Node) -> None:
        declarations = _from_tokens(rule.content)
        if not declarations:
            return
        try:
            selectors = cssselect2.compile_selector_list(rule.prelude)
        except RecursionError:
            raise
        except _BAD_SELECTOR:
            self._skip(sheet, f"The style rule for {quoted(tinycss2.serialize(rule.prelude))} was skipped.")
            return
        texts = "".join("\0" if token == "," else token.serialize() for token in rule.prelude).split("\0")
        for selector, text in zip(selectors, texts, strict=False):
            if selector.pseudo_element is None:
                selector.test = self._metered(selector.test, text.strip().lower())
                matcher.add_selector(selector, declarations)

    def _metered(self, test: Callable[[Any], bool], text: str) -> Callable[[Any], bool]:
        """Charges each test its worst case beforehand, since a selector can backtrack exponentially."""
        climbs = len(re.findall(r"(?<![\s>+~])(?:\s|/\*)++(?![>+~])|:lang", text))
        scans = len(re.findall(r"~(?!=)|:has|of-type|\sof\s", text))
        breadth = min(sum(1 for _ in self._root.iter()) ** min(scans, 9), MAX_SELECTOR_STEPS) if scans else 1
        self._spend(breadth)

        def metered(element: Any) -> bool:
            depth = len(element.ancestors) if climbs else 0
            self._spend(breadth * math.comb(depth + climbs, climbs) * (1 + len(text) // _CHARACTERS_A_STEP))
            return test(element)

        return metered

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MAX_SELECTOR_STEPS:
            raise InputError(f"matching the style rules passes the limit of {MAX_SELECTOR_STEPS:,} steps")

    def _skip(self, sheet: Node, message: str) -> None:
        self.repairs.append(Repair("dropped", message, place=sheet.place))


def parse_declarations(text: str) -> list[Declaration]:
    """The declarations of a `style` attribute that bear on a crease pattern."""
    text = _EMBEDDED_DATA.sub("", text)
    if len(text) > MAX_INLINE_CHARACTERS:
        raise InputError(f"its style passes the limit of {MAX_INLINE_CHARACTERS:,} characters")
    if _NEEDS_TOKENIZER.search(text):
        try:
            return _from_tokens(text)
        except _OVERWHELMED:
            raise InputError(f"its style {_TOO_MUCH}") from None
    # Inkscape gives every line a long style of its own, which splits many times faster than it tokenizes.
    parts = (part.partition(":") for part in text.split(";"))
    pairs = ((name.strip().lower(), value.strip()) for name, _, value in parts)
    return [(name, value, False) for name, value in pairs if value and _is_wanted(name)]


def _from_tokens(source: Any) -> list[Declaration]:
    return [
        (item.lower_name, value, item.important)
        for item in tinycss2.parse_blocks_contents(source, True, True)
        if item.type == "declaration" and _is_wanted(item.lower_name)
        if (value := tinycss2.serialize(item.value).strip())
    ]


def _is_wanted(name: str) -> bool:
    return name in PROPERTIES or name.startswith("--")


def _is_paint(value: str) -> bool:
    return value.lower().startswith(_PAINT_WORDS) or parse_colour(without_profile(value)) is not None


def without_profile(paint: str) -> str:
    """Inkscape follows an sRGB colour with the same colour in a printer's profile."""
    return paint.lower().partition("icc-color")[0].strip()


def _is_for_screens(media: str) -> bool:
    return any(query.strip() in ("", "all", "screen", "only screen") for query in media.lower().split(","))
