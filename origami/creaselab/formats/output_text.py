"""Numbers and users' text, made fit for text formats."""

from __future__ import annotations

import html
import re
from typing import Any

from numpy.typing import NDArray

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NOT_ON_A_LINE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]+")


def rows(template: str, table: NDArray[Any]) -> str:
    """The %-template filled in with each row of the table."""
    return (template * len(table)) % tuple(table.ravel().tolist())


def encodable(text: str) -> str:
    """A Python string can hold half a character, which no file can."""
    return text.encode(errors="replace").decode()


def one_line(text: str) -> str:
    """With spaces in place of line breaks and control characters."""
    return _NOT_ON_A_LINE.sub(" ", text).strip()


def xml_safe(text: str) -> str:
    """With spaces in place of the characters that XML has no way to spell."""
    return _NOT_IN_XML.sub(" ", text)


def xml_text(text: str) -> str:
    """As the content of an element."""
    return html.escape(xml_safe(text), quote=False).replace("\r", "&#13;")


def obj_comment(text: str) -> str:
    """A backslash at the end of a line would join the next line to the comment."""
    return one_line(text).rstrip("\\ ")
