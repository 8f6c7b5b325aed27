"""The source of a page of Chinese Wikisource. No template is fetched: the common ones are known."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager

import mwparserfromhell
from mwparserfromhell.nodes import ExternalLink, Heading, HTMLEntity, Tag, Template, Text, Wikilink
from mwparserfromhell.wikicode import Wikicode

from ..documents.document import Document
from ..documents.edition import GLYPH, Edition
from ..documents.passages import edition_document
from ..documents.source import Source
from ..errors import GujiNerError
from .builder import EditionBuilder
from .prints import NUMERAL

logger = logging.getLogger(__name__)

MAX_BYTES = 10_000_000  # five times what MediaWiki allows a page
_MAX_UNCLOSED = 100

_SIGNS = re.compile(
    r"\{\{[^{}|\n]{1,40}(\}\}|\|[^{}]*(\}\}|\{\{|-\{))|^==[^=\n]+=+ *$|'''[^'\n]+'''"
    r"|\[\[[^\[\]\n]*[|:][^\[\]\n]*\]\]|</(onlyinclude|poem|ref)>|-\{[^{}\n]+\}-",
    re.MULTILINE,
)
# -{後}- keeps a character from being simplified. Of -{zh:後;zh-hans:后}- the first form is read.
_SCRIPT_RULE = re.compile(
    r"-\{(?:(?P<flag>[A-Za-z;-]+)\|)?(?: *zh[\w-]*:)?(?P<kept>[^{};]*)[^{}]*\}-"
)
_NOT_TEXT = re.compile(r"'{2,}|__[A-Z]+__|-\{(?:zh[\w-]*:)?(?=\{\{)|(?<=\}\})\}-")
_BLANK = "\x01"  # takes the place of markup that the parser does not know, so offsets stay
_TOKEN = re.compile(rf"(?P<line_break>\n[ {_BLANK}]*\n|\n\u3000|\n)|(?P<text>[^\s{_BLANK}]+)")
_CHINESE = re.compile("[\u3400-\u9fff\U00020000-\U0003ffff]")
_NO_LINK_IN_TEXT = re.compile(r"\s*(category|file|image|分[類类]|文件|檔案|圖像|[a-z]{2,3}):", re.I)

# Templates, by name in lower case without spaces.
_NOTES = {"*", "**", "sknotes", "annotate", "註", "注", "雙行註文", "双行注文", "dl"}
_GLYPHS = {"skchar", "skchar2", "?", "？", "pua"}
_ALL_VALUES = {"專", "专", "propernoun", "書", "书", "wavybookmark"}
_FIRST_VALUE = set(
    """yl 另 另2 別 别 參 参 ! 僻字 ruby ul u - + small big quote center color red blue green
    lang""".split()
)
_ABOUT_THE_PAGE = re.compile(
    "header|footer|skqs|novel|pd-|textquality|wikipedia|noteta|defaultsort|reflist|gap|.*作品$"
)

_NO_TEXT_TAGS = {"noinclude", "references", "templatestyles", "gallery", "math", "rt", "rp", "del"}
_BLOCK_TAGS = set("p div br hr poem blockquote center table tr td th li dd dt".split())


def recognise(source: Source) -> bool:
    return bool(_SIGNS.search(source.text[:20_000]))


def read(source: Source) -> list[Document]:
    return [edition_document(source.text, parse(source.text, source.name), source.name)]


def parse(text: str, name: str) -> Edition:
    """The running text. `name` begins any message."""
    # The parser tries each opening against all the rest of the page.
    if text.count("{{") - text.count("}}") + text.count("[[") - text.count("]]") > _MAX_UNCLOSED:
        raise GujiNerError(f"{name}: too many {{{{ or [[ are never closed; try --from text")
    try:
        code = mwparserfromhell.parse(_blanked(text), skip_style_tags=True)
        reader = _Reader()
        reader.read(code, 0)
    except (mwparserfromhell.parser.ParserError, RecursionError):
        raise GujiNerError(f"{name}: its wikitext is nested too deeply; try --from text") from None
    if reader.unknown:
        logger.warning(
            "%s: of unknown templates, the first Chinese value is read as text: %s",
            name,
            ", ".join(sorted(reader.unknown)),
        )
    if reader.includes_pages:
        logger.warning("%s: includes other pages, which are not fetched", name)
    if reader.unclosed is not None:
        line = text.count("\n", 0, reader.unclosed) + 1
        logger.warning("%s:%d: a {{ or [[ is never closed, and is read as text", name, line)
    return reader.builder.finish()


def _blanked(text: str) -> str:
    def only_kept(rule: re.Match[str]) -> str:
        if rule["flag"] in (
            "T",
            "H",
            "-",
        ):  # these set the page's title or a rule, and show nothing
            return _BLANK * len(rule.group())
        before = rule.start("kept") - rule.start()
        return _BLANK * before + rule["kept"] + _BLANK * (rule.end() - rule.end("kept"))

    text = _SCRIPT_RULE.sub(only_kept, text)
    return _NOT_TEXT.sub(lambda markup: _BLANK * len(markup.group()), text)


class _Reader:
    """The parser gives no offsets, but each node prints as it was written, so lengths give them."""

    def __init__(self) -> None:
        self.builder = EditionBuilder("wikitext")
        self.unknown: set[str] = set()
        self.includes_pages = False
        self.unclosed: int | None = None
        self._in_poem = False
        self._in_list_item = False

    def read(self, code: Wikicode, start: int) -> None:
        for node in code.nodes:
            written = str(node)
            end = start + len(written)
            if isinstance(node, Text):
                self._text(written, start)
            elif isinstance(node, HTMLEntity) and node.normalize().strip():
                self.builder.add_spelt(node.normalize(), start, end)
            elif isinstance(node, Heading):
                self._heading(node.title, start + node.level, node.level)
            elif isinstance(node, Wikilink):
                self._link(node, end)
            elif isinstance(node, ExternalLink) and node.title:
                self.read(node.title, end - 1 - len(str(node.title)))
            elif isinstance(node, Template):
                self._template(node, start, end)
            elif isinstance(node, Tag):
                self._tag(node, written, start)
            start = end

    def _text(self, text: str, start: int) -> None:
        """As on the page, a single line break joins lines, except in a poem or a list."""
        for token in _TOKEN.finditer(text):
            if token["text"]:
                self.builder.add(token["text"], start + token.start())
                if self.unclosed is None and re.search(r"\{\{|\[\[", token["text"]):
                    self.unclosed = start + token.start()
            elif token["line_break"] != "\n" or self._in_poem or self._in_list_item:
                self.builder.new_paragraph()
                self._in_list_item = False

    def _heading(self, title: Wikicode, start: int, level: int) -> None:
        self.builder.new_paragraph(level)
        self.read(title, start)
        self.builder.new_paragraph()

    def _link(self, link: Wikilink, end: int) -> None:
        target = str(link.title)
        if _NO_LINK_IN_TEXT.match(target):
            return
        if link.text is not None and str(link.text):
            self.read(link.text, end - 2 - len(str(link.text)))
            return
        # Without text of its own, a link shows its target, here without `w:` or `../`.
        shown = re.sub(r"^.*:|^[./]+", "", target)
        target_end = end - 2 - (link.text is not None)
        self._text(shown.rstrip("/"), target_end - len(shown))

    def _template(self, template: Template, start: int, end: int) -> None:
        name = re.sub(r"[\s_]", "", str(template.name.strip_code())).lower()
        values = list(_values(template, start))
        if name in ("*s", "*e"):  # a long note stands between these two
            self.builder.in_note = name == "*s"
            self.builder.new_note()
        elif name in _NOTES:
            with self._note():
                for value in values:
                    self.read(*value)
        elif name in _GLYPHS:
            self.builder.add_spelt(GLYPH, start, end)
        elif name == "skanchor" and values:
            self._heading(*values[0], level=2)
        elif name == "校" and values:  # the mistake, and then its correction
            self.read(*values[:2][-1])
        elif name in _ALL_VALUES:
            for value in values:
                self.read(*value)
        elif name.startswith(":"):
            self.includes_pages = True
        elif _ABOUT_THE_PAGE.match(name):
            self._chapter(template, start)
        else:
            chinese = [value for value in values if _CHINESE.search(str(value[0]))]
            if chinese:
                self.read(*chinese[0])
                if name not in _FIRST_VALUE:
                    self.unknown.add(str(template.name).strip())

    def _chapter(self, header: Template, start: int) -> None:
        if header.has("section"):
            section = header.get("section").value.strip_code().replace(_BLANK, "").strip()
            numbered = re.search(rf"[卷巻]第?(?:\d+|{NUMERAL}+)", section)
            if section:
                self.builder.new_chapter(numbered.group() if numbered else section, start)

    def _tag(self, tag: Tag, written: str, start: int) -> None:
        name = str(tag.tag).strip().lower()
        self.includes_pages |= name == "pages"
        if name in _NO_TEXT_TAGS:
            return
        if name in _BLOCK_TAGS:
            self.builder.new_paragraph()
        if tag.contents is None or not str(tag.contents):
            self._in_list_item |= name in ("li", "dd", "dt")
            return
        closing = (tag.closing_wiki_markup or "") if tag.wiki_markup else f"</{tag.closing_tag}>"
        contents_start = start + len(written) - len(closing) - len(str(tag.contents))
        if name == "ref":
            with self._note():
                self.read(tag.contents, contents_start)
            return
        was_in_poem = self._in_poem
        self._in_poem |= name == "poem"
        self.read(tag.contents, contents_start)
        self._in_poem = was_in_poem
        if name in _BLOCK_TAGS:
            self.builder.new_paragraph()

    @contextmanager
    def _note(self) -> Iterator[None]:
        was_in_note = self.builder.in_note
        self.builder.in_note = True
        self.builder.new_note()
        yield
        self.builder.new_note()
        self.builder.in_note = was_in_note


def _values(template: Template, start: int) -> Iterator[tuple[Wikicode, int]]:
    """Each value that has a number and no name, and its offset."""
    end = start + len("{{") + len(str(template.name))
    for parameter in template.params:
        end += len("|") + len(str(parameter))
        if str(parameter.name).strip().isdigit():
            yield parameter.value, end - len(str(parameter.value))
