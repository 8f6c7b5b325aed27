"""The one way from texts to entities: score (emissions.py), decode (decoding.py), read the tags.

The pipeline, the commands, scoring during training and distillation all use a `Tagger`. Every stage
is a generator, so memory grows with the results and not with the length of a text.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, islice
from operator import itemgetter
from typing import Any, NamedTuple

import torch

from .batching import pools
from .characters import CharacterIds, each_of_wording, without_edge_marks, wording
from .constraints import Constraints, NameList, Names
from .decoding import DecodedPath, Decoder
from .emissions import EmissionScorer, Progress, ScoredStretch
from .pauses import NO_PAUSE, placed_in, unpunctuated_parts
from .tagging_model import TaggingModel
from .tags import OUTSIDE, TagRun, read_runs

Entity = dict[str, Any]
"""A result as transformers' pipelines give it: entity_group, word, start, end and score."""


class FoundInText(NamedTuple):
    """What was found in one text. Offsets count its code points.

    The installed package also gets this from the code that is saved in a model's folder, which may
    be older, so fields can be added but not changed.
    """

    entities: list[Entity]
    broken: list[tuple[int, int, str, dict[int, str]]]  # start, end, type, and each tag by offset
    pauses: list[tuple[int, str]] | None = None  # offset and mark; None from a model without them


@dataclass(frozen=True)
class _PlacedPath:
    """A decoded stretch, and where its positions stand in the text."""

    text: str
    path: DecodedPath
    offsets: list[tuple[int, int]]
    positions_before: int

    def bounds(self, first: int, stop: int) -> tuple[int, int]:
        return self.offsets[first][0], self.offsets[stop - 1][1]

    def describe(self, first: int, stop: int) -> Entity:
        start, end = self.bounds(first, stop)
        score = self.path.probability(first, stop)
        return {"word": self.text[start:end], "start": start, "end": end, "score": score}

    def pauses(self) -> Iterator[tuple[int, str]]:
        """The offset and mark of each, but for those that would stand inside an entity."""
        for (_, end), tag, mark in zip(self.offsets, self.path.tags, self.path.marks, strict=True):
            if mark != NO_PAUSE and tag[0] not in "BM":
                yield end, mark


def check_threshold(threshold: float) -> float:
    if not 0 <= threshold <= 1:
        raise ValueError(f"threshold must be from 0 to 1, not {threshold}")
    return threshold


class Tagger:
    """A model with the options of one tagging, which `BMESTaggingPipeline` describes."""

    def __init__(
        self,
        model: TaggingModel,
        ids: CharacterIds,
        *,
        device: torch.device | None = None,
        stride: int | None = None,
        batch_size: int | None = None,
        decoding: str | None = None,
        entity_types: Iterable[str] | None = None,
        names: Names | NameList | None = None,
        force_names: Names | NameList | None = None,
        forbid_names: Names | NameList | None = None,
        ignore_labels: Iterable[str] = (OUTSIDE,),
        threshold: float = 0.0,
        alternatives: bool = False,
    ) -> None:
        constraints = Constraints(model, ids, entity_types, names, force_names, forbid_names)
        decoding = decoding or model.config.decoding
        if constraints.has_names and decoding != "constrained":
            raise ValueError(f"with name lists, decoding must be constrained, not {decoding}")
        self.scorer = EmissionScorer(
            model, ids, constraints, stride, batch_size, device or model.device
        )
        self.decoder = Decoder(
            model, decoding, model.config.score_temperature, constraints.forbidden, alternatives
        )
        self.finds_pauses = bool(model.config.pause_marks)
        self.ignored = frozenset(ignore_labels)
        self.threshold = check_threshold(threshold)

    def tag(self, texts: Iterable[str], progress: Progress | None = None) -> Iterator[FoundInText]:
        """The entities of each text, the runs of tags that form none, and the pauses."""
        for text, paths in self._paths_by_text(texts, progress):
            unpunctuated = list(unpunctuated_parts(text)) if self.finds_pauses else []
            pauses: list[tuple[int, str]] = []
            entities: list[Entity] = []
            broken = []
            if OUTSIDE not in self.ignored:
                paths = list(paths)
                entities += _outside_groups(paths)
            for placed in paths:
                if unpunctuated:
                    pauses += placed.pauses()
                for run in read_runs(placed.path.tags):
                    if run.label in self.ignored:
                        continue
                    if not run.whole:
                        broken.append(_broken_run(placed, run))
                    elif entity := self._entity(placed, run):
                        entities.append(entity)
            entities.sort(key=itemgetter("start"))
            found = placed_in(text, pauses, unpunctuated) if self.finds_pauses else None
            yield FoundInText(self._above_threshold(entities), broken, found)

    def tag_characters(self, texts: Iterable[str]) -> Iterator[list[Entity]]:
        """The tag of each character of each text. `index` counts positions from [CLS]."""
        for _, paths in self._paths_by_text(texts):
            yield self._above_threshold(
                {"entity": tag, "index": placed.positions_before + at + 1}
                | placed.describe(at, at + 1)
                for placed in paths
                for at, tag in enumerate(placed.path.tags)
                if tag not in self.ignored and tag[2:] not in self.ignored
            )

    def stretches(
        self, texts: Iterable[str], progress: Progress | None = None
    ) -> Iterator[ScoredStretch]:
        """The emissions of `visible` texts, ready for the decoder."""
        return self.decoder.stitch(self.scorer.score(texts, progress))

    def _paths_by_text(
        self, texts: Iterable[str], progress: Progress | None = None
    ) -> Iterator[tuple[str, Iterable[_PlacedPath]]]:
        """Texts share batches, so read one's paths to their end before asking for the next's."""
        for pool in pools(texts, len):
            characters = [wording(text) for text in pool]
            paths = self.decoder.paths(self.stretches(characters, progress))
            for text, its_characters in zip(pool, characters, strict=True):
                yield text, _take_paths(paths, text, len(its_characters))

    def _entity(self, placed: _PlacedPath, run: TagRun) -> Entity | None:
        """Without any punctuation at its edges, unless the caller has forced it so."""
        entity = {"entity_group": run.label} | placed.describe(run.start, run.end)
        name = wording(entity["word"])
        first, stop = without_edge_marks(name)
        if stop - first < len(name) and not self.scorer.constraints.forced.types(name):
            if first == stop:
                return None
            start, end = placed.bounds(run.start + first, run.start + stop)
            entity |= {"word": placed.text[start:end], "start": start, "end": end}
        if self.decoder.alternatives:
            entity["alternatives"] = [
                {"entity_group": other.label}
                | placed.describe(other.start, other.end)
                | {"score": other.probability}
                for other in placed.path.alternatives(run.start, run.end, run.label)
            ]
        return entity

    def _above_threshold(self, results: Iterable[Entity]) -> list[Entity]:
        return [result for result in results if result["score"] >= self.threshold]


def _take_paths(paths: Iterator[DecodedPath], text: str, positions: int) -> Iterator[_PlacedPath]:
    offsets = each_of_wording(text)
    done = 0
    while done < positions:
        path = next(paths)
        yield _PlacedPath(text, path, list(islice(offsets, len(path.tags))), done)
        done += len(path.tags)


def _broken_run(placed: _PlacedPath, run: TagRun) -> tuple[int, int, str, dict[int, str]]:
    tags = {placed.offsets[at][0]: placed.path.tags[at] for at in range(run.start, run.end)}
    return *placed.bounds(run.start, run.end), run.label, tags


def _outside_groups(paths: list[_PlacedPath]) -> list[Entity]:
    """Each run of O as one result, even where it goes on from one stretch into the next."""
    groups: list[Entity] = []
    previous_tag = None
    for placed in paths:
        first = 0
        for tag, repeats in groupby(placed.path.tags):
            stop = first + len(list(repeats))
            if tag == OUTSIDE:
                group = {"entity_group": OUTSIDE} | placed.describe(first, stop)
                if previous_tag == OUTSIDE:
                    groups[-1]["end"] = group["end"]
                    groups[-1]["score"] *= group["score"]
                else:
                    groups.append(group)
            first, previous_tag = stop, tag
    for group in groups:
        group["word"] = paths[0].text[group["start"] : group["end"]]
    return groups
