"""Which entity types are people, places and dates, under the names that corpora give them."""

PERSON, PLACE, DATE = "person", "place", "date"

_TYPES = {
    PERSON: "nr per person people persname 人 人名 人物",
    PLACE: "ns ng loc gpe location place placename 地 地名 地點 地点",
    DATE: "t time date 時間 时间 日期",
}
_KINDS = {label: kind for kind, labels in _TYPES.items() for label in labels.split()}


def kind_of(label: str) -> str:
    """PERSON, PLACE or DATE. Any other type, such as an office, is a kind of its own."""
    return _KINDS.get(label.lower(), label.upper())
