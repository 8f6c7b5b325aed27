"""The token-classification pipeline for BMES models."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import Any

from torch.utils.data import Dataset
from transformers import Pipeline

from .characters import CharacterIds
from .configuration import check_decoding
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
    """

    _load_tokenizer: Any = True
    _load_processor: Any = False
    _load_image_processor: Any = False
    _load_video_processor: Any = False
    _load_feature_extractor: Any = False

    def __init__(self, model: Any, tokenizer: Any = None, **kwargs: Any) -> None:
        if tokenizer is None:
            raise ValueError("the pipeline needs the model's tokenizer")
        super().__init__(model=model, tokenizer=tokenizer, **kwargs)
        self._ids = CharacterIds(tokenizer)

    def _sanitize_parameters(  # type: ignore[override]
        self,
        aggregation_strategy: Any = None,
        ignore_labels: Iterable[str] | None = None,
        stride: int | None = None,
        decoding: str | None = None,
        local_files_only: bool = False,  # `pipeline` uses it to load, and then passes it on
    ) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        forward: dict[str, Any] = {}
        postprocess: dict[str, Any] = {}
        if stride is not None:
            forward["stride"] = stride
        if decoding is not None:
            forward["decoding"] = check_decoding(decoding)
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

    def _forward(self, texts: Iterable[str], **options: Any) -> Iterator[Tagging]:  # type: ignore[override]
        return Tagger(self.model, self._ids, device=self.device, **options)(texts)

    def postprocess(  # type: ignore[override]
        self,
        tagging: Tagging,
        strategy: str | None = None,
        ignored: frozenset[str] = frozenset([OUTSIDE]),
    ) -> list[Entity]:
        if strategy == "none" or (strategy is None and not ignored):
            return [
                {"entity": tag, "index": at + 1, **_describe(tagging, at, at + 1)}
                for at, tag in enumerate(tagging.tags)
                if tag not in ignored and tag[2:] not in ignored
            ]
        groups = [run[:3] for run in read_runs(tagging.tags) if run.whole]
        if OUTSIDE not in ignored:
            groups = sorted([*groups, *_outside_runs(tagging.tags)])
        return [
            {"entity_group": label, **_describe(tagging, start, end)}
            for start, end, label in groups
            if label not in ignored
        ]


def _describe(tagging: Tagging, first: int, last: int) -> Entity:
    start, end = tagging.bounds(first, last)
    score = tagging.probability(first, last)
    return {"word": tagging.text[start:end], "start": start, "end": end, "score": score}


def _outside_runs(tags: list[str]) -> Iterator[tuple[int, int, str]]:
    start = 0
    for tag, same in groupby(tags):
        end = start + len(list(same))
        if tag == OUTSIDE:
            yield start, end, OUTSIDE
        start = end
