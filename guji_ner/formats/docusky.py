"""DocuXml, in which DocuSky takes in and gives out its databases."""

from ..documents.document import Document
from ..documents.edition import Edition
from ..documents.source import Source
from .markup import Element, XmlReader, own_label, read_marked_up, root_of
from .tei.parser import Attributes

KIND = "docusky"
_TYPES = {"PersonName": "NR", "LocName": "NS", "Office": "NO", "Date": "T"}
_OWN_TYPES = ("SpecificTerm", "DrugName")
_USER_DEFINED = "Udef_"
_ABOUT_THE_TEXT = frozenset(("MetaTags", "Comment", "Events", "xml_metadata"))
_BLOCKS = frozenset(("doc_content", "Paragraph", "div", "p", "br"))


def recognise(source: Source) -> bool:
    return root_of(source.text)[0] == "ThdlPrototypeExport"


def read(source: Source) -> list[Document]:
    return read_marked_up(source, parse)


def parse(text: str, name: str) -> Edition:
    return XmlReader(text, name, KIND, _describe).read()


def _describe(name: str, attributes: Attributes) -> Element:
    if name == "Udef_Class":  # CBETA's export has its notes so
        return Element(is_note=attributes.get("Type", "").endswith("note"))
    if name in _TYPES or name in _OWN_TYPES or name.startswith(_USER_DEFINED):
        label = _TYPES.get(name) or own_label(name.removeprefix(_USER_DEFINED))
        given = attributes.get("CbdbId") or attributes.get("RefId") or ""
        is_one_id = given and "|" not in given and name != "Date"  # a date's is prose
        return Element(label=label, keys={"id": given.removeprefix("cbdb_")} if is_one_id else {})
    return Element(
        is_text=True if name == "doc_content" else None,
        is_hidden=name in _ABOUT_THE_TEXT,
        is_block=name in _BLOCKS,
        chapter=attributes.get("filename") if name == "document" else None,
        page=attributes.get("Key") if name == "Pb" else None,
        line=attributes.get("Key") if name == "Lb" else None,
    )
