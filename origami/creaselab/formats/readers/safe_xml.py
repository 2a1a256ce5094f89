"""XML from strangers: parsed with line numbers and within limits, opening nothing else."""

from __future__ import annotations

import gzip
import io
import json
import re
import zlib
from collections import Counter
from collections.abc import Callable
from functools import cache
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from creaselab.formats.readers.limits import MAX_ELEMENTS, MAX_NESTING, MAX_XML_BYTES, check_count
from creaselab.formats.readers.text import LONGEST_QUOTE, decode_text, quoted, text_of
from creaselab_mesh.errors import InputError

_GZIP_MAGIC = b"\x1f\x8b"
_DECLARATION = re.compile(r"\s*+<\?xml\s[^>]*+>", re.IGNORECASE)
_DECLARED_ENCODING = re.compile(rb"""\s*+<\?xml\s[^>]{0,200}?encoding\s*+=\s*+["']([\w.-]+)""", re.IGNORECASE)
_ENTITY_REFERENCE = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)([^\s&;#]++);")
_MAX_ENTITY_REFERENCES = 2 * MAX_ELEMENTS
_MAX_ATTRIBUTES = 12 * MAX_ELEMENTS


class Node(Element):
    """An element that knows where it stands.

    Names are in lower case. Those of the root's namespace have no prefix, and any other prefix is cut
    down to its colon (`:href`), so that it matters neither how it is spelled nor whether it is declared.
    """

    __slots__ = ("column", "line")
    line: int
    column: int
    """Counted from 1; 0 for the first element on its line, which the line alone finds."""

    @property
    def place(self) -> str:
        """Such as "line 12, <path id='fold'>"."""
        column = f", column {self.column}" if self.column else ""
        name = f" id={quoted(self.attrib['id'])}" if "id" in self.attrib else ""
        return f"line {self.line}{column}, <{self.tag[:LONGEST_QUOTE].lstrip(':')}{name}>"


def parse_xml(
    data: bytes, consume: Callable[[Node], bool] | None = None, most_elements: int = MAX_ELEMENTS
) -> Node:
    """The root element of a document, which may be compressed with gzip.

    `consume` sees each element once it is complete, and returns whether its children can be forgotten.
    `most_elements` counts the forgotten ones too.
    """
    data = unpack(data)
    # Counting first refuses a flood before any memory goes into its tree.
    text = None if json.detect_encoding(data).startswith("utf-8") else _decode(data)
    opening, closing, double, single = (
        data.count(mark.encode()) if text is None else text.count(mark) for mark in ("<", "</", '="', "='")
    )
    check_count(opening - closing, most_elements, "elements")
    check_count(double + single, _MAX_ATTRIBUTES, "attributes")
    text = text or _decode(data)
    # The declaration has served, and expat would refuse one that follows a blank line.
    if declaration := _DECLARATION.match(text):
        text = re.sub(r"[^\r\n]", " ", declaration[0]) + text[declaration.end() :]
    return _Parser(text, consume).parse()


def unpack(data: bytes) -> bytes:
    """The document's own bytes, if they are within the limit."""
    if len(data) > MAX_XML_BYTES:
        raise InputError(f"the file is larger than {MAX_XML_BYTES >> 20} MB, which is the limit")
    return _decompress(data) if data.startswith(_GZIP_MAGIC) else data


def _decompress(data: bytes) -> bytes:
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as file:
            size = 0
            while chunk := file.read(2**20):
                size += len(chunk)
                if size > MAX_XML_BYTES:
                    raise InputError(f"it unpacks to more than {MAX_XML_BYTES >> 20} MB, which is the limit")
            file.seek(0)
            return file.read()
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"the compressed data is damaged: {error}") from None


def _decode(data: bytes) -> str:
    """Editors re-save a file without changing its declaration, so the bytes are believed first."""
    declared = _DECLARED_ENCODING.match(data)
    # Some of Python's codecs can yield half a character, or take quadratic time.
    unsafe = (b"utf", b"punycode", b"idna", b"unicode", b"raw")
    if declared and not declared[1].lower().startswith(unsafe):
        return text_of(decode_text(data, [declared[1].decode()]))
    return decode_text(data)


class _Parser:
    def __init__(self, text: str, consume: Callable[[Node], bool] | None) -> None:
        self._text, self._consume = text, consume
        self._builder = TreeBuilder(element_factory=Node)
        self._depth = self._elements = self._last_line = self._expansion = 0
        self._own_prefixes = {""}
        self._references: Counter[str] | None = None
        self._attribute_name = cache(_attribute_name)
        self._expat = expat.ParserCreate()
        self._expat.buffer_text = True
        self._expat.specified_attributes = True  # A DTD's defaults would be copied to every element.
        self._expat.StartElementHandler = self._start
        self._expat.EndElementHandler = self._end
        self._expat.CharacterDataHandler = self._builder.data
        self._expat.EntityDeclHandler = self._declare_entity

    def parse(self) -> Node:
        try:
            self._expat.Parse(self._text, True)
        except expat.ExpatError as error:
            cause = expat.ErrorString(error.code)
            if self._depth and error.code == expat.errors.codes[expat.errors.XML_ERROR_NO_ELEMENTS]:
                cause = "the file ends too soon"
            raise InputError(f"line {error.lineno}, column {error.offset + 1}: broken XML: {cause}") from None
        root = self._builder.close()
        assert isinstance(root, Node)
        return root

    def _refusal(self, cause: str) -> InputError:
        return InputError(f"line {self._expat.CurrentLineNumber}: {cause}")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        self._elements += 1
        if self._depth > MAX_NESTING:
            raise self._refusal(f"elements are nested more than {MAX_NESTING} deep, which is the limit")
        if self._elements > MAX_ELEMENTS:
            raise self._refusal(f"the file has more than {MAX_ELEMENTS:,} elements, which is the limit")
        prefix, _, name = tag.lower().rpartition(":")
        if self._depth == 1:
            self._own_prefixes |= {prefix, name}
        node = self._builder.start(
            name if prefix in self._own_prefixes else f":{name}",
            dict(zip(map(self._attribute_name, attributes), attributes.values(), strict=True)),
        )
        assert isinstance(node, Node)
        node.line = self._expat.CurrentLineNumber
        node.column = self._expat.CurrentColumnNumber + 1 if node.line == self._last_line else 0
        self._last_line = node.line

    def _end(self, tag: str) -> None:
        self._depth -= 1
        node = self._builder.end(tag)
        assert isinstance(node, Node)
        if self._consume and self._consume(node):
            self._elements -= sum(1 for _ in node.iter()) - 1
            del node[:]

    def _declare_entity(self, name: str, is_parameter: bool, value: str | None, *_: str | None) -> None:
        """Allows entities of plain text, as Illustrator writes them, if their expansion is bounded."""
        if value is None:
            raise self._refusal(f"the entity {quoted(name)} names another file, and no other file is opened")
        if is_parameter or _ENTITY_REFERENCE.search(value):
            raise self._refusal(f"the entity {quoted(name)} builds on other entities, which is not allowed")
        if self._references is None:
            if self._text.count("&") > _MAX_ENTITY_REFERENCES:
                raise self._refusal(f"entities are used over {_MAX_ENTITY_REFERENCES:,} times, the limit")
            self._references = Counter(found[1] for found in _ENTITY_REFERENCE.finditer(self._text))
        self._expansion += len(value) * self._references[name]
        if len(self._text) + self._expansion > MAX_XML_BYTES:
            raise self._refusal(f"entities expand to more than {MAX_XML_BYTES >> 20} MB, which is the limit")


def _attribute_name(name: str) -> str:
    _, colon, local = name.lower().rpartition(":")
    return colon + local
