"""A point for each place that has coordinates, as GeoJSON (RFC 7946) for QGIS."""

import json
import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..documents.document import Document
from ..documents.kinds import DATE, PERSON, PLACE
from ..documents.mention import Mention, Referent, Referents
from ..resolution.gathering import mentions
from .rows import Row, as_cell, with_further

logger = logging.getLogger(__name__)


def write(documents: Iterable[Document]) -> Iterator[str]:
    places = Referents()
    their_mentions: dict[str, list[Mention]] = defaultdict(list)
    unlocated = set()
    for mention in mentions(documents):
        if mention.kind not in (PERSON, DATE) and _point(mention):
            # A place may have moved, and namesakes without ids differ only in where they are.
            located = replace(mention, entity=f"{mention.entity} {_point(mention)}")
            places.add(located)
            their_mentions[located.entity].append(located)
        elif mention.kind == PLACE:
            unlocated.add(mention.name)
    if unlocated:
        logger.warning(
            "%d place names have no coordinates and are left out; an authority list gives them",
            len(unlocated),
        )
    features = [_feature(place, their_mentions[key]) for key, place in places.items()]
    yield json.dumps({"type": "FeatureCollection", "features": features}, ensure_ascii=False)
    yield "\n"


def _point(mention: Mention) -> tuple[float, float] | None:
    """Longitude first, as GeoJSON has it."""
    try:
        longitude, latitude = (float(str(mention.keys[key])) for key in ("longitude", "latitude"))
    except (KeyError, ValueError):
        return None
    return (longitude, latitude) if abs(longitude) <= 180 and abs(latitude) <= 90 else None


def _feature(place: Referent, its_mentions: list[Mention]) -> dict[str, object]:
    years = [mention.year for mention in its_mentions if mention.year is not None]
    references = dict.fromkeys(each.citation for each in its_mentions)
    properties: Row = {
        "name": place.name,
        "type": place.first.type,
        "id": as_cell(place.keys.get("id")),
        "count": place.count,
        "forms": place.forms_used,
        "first_year": min(years, default=None),
        "last_year": max(years, default=None),
        "references": "; ".join(references),
    }
    return {
        "type": "Feature",
        "geometry": {"type": "Point", "coordinates": _point(place.first)},
        "properties": with_further(properties, place.further_keys),
    }
