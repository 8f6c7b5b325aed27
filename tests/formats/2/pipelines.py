"""The token-classification pipeline for BMES models."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import Any

from torch.utils.data import Dataset
from transformers import Pipeline

from .characters import CharacterIds
from .configuration import check_decoding
from .names import NameList, Names, chosen_types
from .tagging import Tagger, Tagging
from .tags import OUTSIDE, read_runs

_STRATEGIES = ("none", "simple", "first", "average", "max")

Entity = dict[str, Any]


class BMESTaggingPipeline(Pipeline):
    """Finds entities in text of any length. Arguments can be given at creation or in a call.

    Args:
        aggregation_strategy: "none" gives a result for each character. The others all give whole
            entities, as is the default: a character is never split, so they cannot differ.
        ignore_labels: Types or tags to leave out, `["O"]` by default. `[]` with no strategy named
            gives every character, as `evaluate.evaluator` expects.
        stride: The characters shared by neighbouring windows of a long sentence.
        batch_size: The windows in one call of the encoder. By default it depends on their length.
        decoding: Overrides the model's own.
        entity_types: Decode with only these types.
        names, force_names, forbid_names: Names to favour, to tag wherever they stand, and never to
            tag. Each is a list, or a dict from a name to its type or types.
        threshold: Leave out results whose score is lower.
        alternatives: Give each entity a list of the other readings that score 0.05 or more.
    """

    _load_tokenizer: Any = True
    _load_processor: Any = False
    _load_image_processor: Any = False
    _load_video_processor: Any = False
    _load_feature_extractor: Any = False

    def __init__(self, model: Any, tokenizer: Any = None, **kwargs: Any) -> None:
        if tokenizer is None:
            raise ValueError("the pipeline needs the model's tokenizer")
        self._ids = CharacterIds(tokenizer)
        super().__init__(model=model, tokenizer=tokenizer, **kwargs)

    def _sanitize_parameters(  # type: ignore[override]
        self,
        aggregation_strategy: Any = None,
        ignore_labels: Iterable[str] | None = None,
        stride: int | None = None,
        decoding: str | None = None,
        local_files_only: bool = False,  # `pipeline` uses it to load, and then passes it on
        entity_types: Iterable[str] | None = None,
        names: Names | None = None,
        force_names: Names | None = None,
        forbid_names: Names | None = None,
        threshold: float | None = None,
        alternatives: bool | None = None,
    ) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        forward: dict[str, Any] = {}
        postprocess: dict[str, Any] = {}
        if stride is not None:
            forward["stride"] = stride
        if decoding is not None:
            forward["decoding"] = check_decoding(decoding)
        if entity_types is not None:
            known = self.model.config.entity_types
            forward["entity_types"] = chosen_types(entity_types, known, "entity_types")
        lists = {"names": names, "force_names": force_names, "forbid_names": forbid_names}
        for argument, listed in lists.items():
            if listed is not None:
                forward[argument] = NameList(listed, argument, self.model, self._ids)
        if threshold is not None:
            postprocess["threshold"] = check_threshold(threshold)
        if alternatives is not None:
            forward["alternatives"] = postprocess["alternatives"] = bool(alternatives)
        if aggregation_strategy is not None:
            strategy = str(getattr(aggregation_strategy, "value", aggregation_strategy)).lower()
            if strategy not in _STRATEGIES:
                raise ValueError(
                    f"aggregation_strategy must be one of {', '.join(_STRATEGIES)}, "
                    f"not {aggregation_strategy!r}"
                )
            postprocess["strategy"] = strategy
        if ignore_labels is not None:
            one = isinstance(ignore_labels, str)
            postprocess["ignored"] = frozenset([ignore_labels] if one else ignore_labels)
        return {}, forward, postprocess

    def __call__(  # type: ignore[override]
        self,
        inputs: str | Iterable[str],
        *,
        batch_size: int | None = None,
        num_workers: int | None = None,
        **kwargs: Any,
    ) -> Any:
        """A string gives its entities, a list or column a list of those, a stream an iterator."""
        _, forward, postprocess = self._sanitize_parameters(**kwargs)
        streams = isinstance(inputs, Iterator | Dataset) or not hasattr(inputs, "__len__")
        if isinstance(inputs, bytes | Mapping) or not isinstance(inputs, Iterable | Dataset):
            raise TypeError(f"expected a string or strings, not {type(inputs).__name__}")
        texts = map(self.preprocess, [inputs] if isinstance(inputs, str) else inputs)
        batch_size = self._batch_size if batch_size is None else batch_size
        taggings = self._forward(texts, batch_size=batch_size, **self._forward_params | forward)
        results = (self.postprocess(t, **self._postprocess_params | postprocess) for t in taggings)
        if isinstance(inputs, str):
            return next(results)
        return results if streams else list(results)

    def preprocess(self, text: Any) -> str:  # type: ignore[override]
        if not isinstance(text, str):
            hint = '; pass one column, such as dataset["text"]' if isinstance(text, Mapping) else ""
            raise TypeError(f"each input must be a string, not {type(text).__name__}{hint}")
        return text

    def _forward(self, texts: Iterable[str], **options: Any) -> Iterator[Iterator[Tagging]]:  # type: ignore[override]
        return Tagger(self.model, self._ids, device=self.device, **options)(texts)

    def postprocess(  # type: ignore[override]
        self,
        taggings: Iterable[Tagging],
        strategy: str | None = None,
        ignored: frozenset[str] = frozenset([OUTSIDE]),
        threshold: float = 0.0,
        alternatives: bool = False,
    ) -> list[Entity]:
        if strategy == "none" or (strategy is None and not ignored):
            results = (
                {"entity": tag, "index": tagging.first + at + 1, **_describe(tagging, at, at + 1)}
                for tagging in taggings
                for at, tag in enumerate(tagging.path.tags)
                if tag not in ignored and tag[2:] not in ignored
            )
            return [result for result in results if result["score"] >= threshold]
        groups = _groups(taggings, OUTSIDE not in ignored, alternatives)
        return [g for g in groups if g["entity_group"] not in ignored and g["score"] >= threshold]


def check_threshold(threshold: float) -> float:
    if not 0 <= threshold <= 1:
        raise ValueError(f"threshold must be from 0 to 1, not {threshold}")
    return threshold


def _groups(taggings: Iterable[Tagging], outside_too: bool, alternatives: bool) -> list[Entity]:
    groups: list[Entity] = []
    after_outside, text = False, ""
    for tagging in taggings:
        path, text = tagging.path, tagging.text
        runs = [run[:3] for run in read_runs(path.tags) if run.whole]
        for start, end, label in (
            sorted([*runs, *_outside_runs(path.tags)]) if outside_too else runs
        ):
            group = {"entity_group": label, **_describe(tagging, start, end)}
            if label == OUTSIDE and start == 0 and after_outside:  # one run in two stretches
                groups[-1].update(end=group["end"], score=groups[-1]["score"] * group["score"])
                continue
            if alternatives and label != OUTSIDE:
                group["alternatives"] = [
                    {"entity_group": r.label, **_describe(tagging, *r[:2]), "score": r.probability}
                    for r in path.alternatives(start, end, label)
                ]
            groups.append(group)
        after_outside = path.tags[-1] == OUTSIDE
    for group in groups if outside_too else ():
        group["word"] = text[group["start"] : group["end"]]
    return groups


def _describe(tagging: Tagging, first: int, last: int) -> Entity:
    start, end = tagging.bounds(first, last)
    score = tagging.path.probability(first, last)
    return {"word": tagging.text[start:end], "start": start, "end": end, "score": score}


def _outside_runs(tags: list[str]) -> Iterator[tuple[int, int, str]]:
    start = 0
    for tag, same in groupby(tags):
        end = start + len(list(same))
        if tag == OUTSIDE:
            yield start, end, OUTSIDE
        start = end
