"""The token-classification pipeline for BMES models: transformers' conventions around `Tagger`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from pathlib import Path
from typing import Any

from torch.utils.data import Dataset
from transformers import Pipeline, PreTrainedTokenizerBase, PreTrainedTokenizerFast

from .characters import CharacterIds
from .configuration import check_decoding
from .constraints import NameList, Names, chosen_types
from .origin import name_common_class
from .tagging import Entity, Tagger, check_threshold
from .tagging_model import TaggingModel

_STRATEGIES = ("none", "simple", "first", "average", "max")

Options = dict[str, Any]


class BMESTaggingPipeline(Pipeline):
    """Finds entities in text of any length. Arguments can be given at creation or in a call.

    Args:
        aggregation_strategy: "none" gives a result for each character. The others all give whole
            entities, as is the default: a character is never split, so they cannot differ.
        ignore_labels: Types or tags to leave out, `["O"]` by default. `[]` with no strategy named
            gives every character, as `evaluate.evaluator` expects.
        is_split_into_words, delimiter: Each text is a list of words. Offsets then count in the
            words joined by `delimiter`, which is a space by default and may be empty.
        stride: The characters shared by neighbouring windows of a long sentence.
        batch_size: The windows in one call of the encoder. By default it depends on their length.
        decoding: Overrides the model's own.
        entity_types: Decode with only these types.
        names, force_names, forbid_names: Names to favour, to tag wherever they stand, and never to
            tag. Each is a list, or a dict from a name to its type or types.
        threshold: Leave out results whose score is lower.
        alternatives: Give each entity a list of the other readings that score 0.05 or more.
    """

    model: Any  # a RobertaForBMESTagging, whose file imports this one
    tokenizer: PreTrainedTokenizerFast  # type: ignore[assignment]

    # The base class sets these to None without declaring a type.
    _load_tokenizer: Any = True
    _load_processor: Any = False
    _load_image_processor: Any = False
    _load_video_processor: Any = False
    _load_feature_extractor: Any = False

    def __init__(
        self,
        model: TaggingModel,
        tokenizer: PreTrainedTokenizerBase | None = None,
        **kwargs: Any,
    ) -> None:
        if tokenizer is None:
            raise ValueError("the pipeline needs the model's tokenizer")
        self.ids = CharacterIds(tokenizer)
        super().__init__(model=model, tokenizer=tokenizer, **kwargs)  # type: ignore[arg-type]

    def __call__(  # type: ignore[override]
        self,
        inputs: str | Iterable[str] | Iterable[Sequence[str]],
        *,
        num_workers: int | None = None,
        **kwargs: Any,
    ) -> Any:
        """A string gives its entities, a list or column a list of those, a stream an iterator."""
        reading, tagging, _ = self._sanitize_parameters(**kwargs)
        reading = self._preprocess_params | reading
        # Iterating over a dict or a pandas DataFrame would give the names of its columns.
        is_table = isinstance(inputs, Mapping) or hasattr(inputs, "columns")
        if is_table or isinstance(inputs, bytes) or not isinstance(inputs, Iterable | Dataset):
            hint = '; pass one column, such as table["text"]' if is_table else ""
            raise TypeError(f"expected a string or strings, not {type(inputs).__name__}{hint}")

        # As from the stock pipeline, one list of words gives a list of one result.
        is_one_split_text = reading.get("is_split_into_words") and _is_words(inputs) and inputs
        several = [inputs] if isinstance(inputs, str) or is_one_split_text else inputs
        texts = (self.preprocess(each, **reading) for each in several)
        results = map(self.postprocess, self._results(texts, self._forward_params | tagging))
        if isinstance(inputs, str):
            return next(results)
        if isinstance(inputs, Iterator) or not isinstance(inputs, Sized):
            return results
        return _SizedResults(results, len(inputs)) if isinstance(inputs, Dataset) else list(results)

    def save_pretrained(self, save_directory: Any, *args: Any, **kwargs: Any) -> None:
        """A whole model, which loads under transformers 4.57 too."""
        super().save_pretrained(save_directory, *args, **kwargs)
        name_common_class(Path(save_directory))

    def tagger(self, **kwargs: Any) -> Tagger:
        """What does the work of a call with these arguments."""
        _, tagging, _ = self._sanitize_parameters(**kwargs)
        return self._tagger(self._forward_params | tagging)

    def _sanitize_parameters(  # type: ignore[override]
        self,
        aggregation_strategy: str | None = None,
        ignore_labels: Iterable[str] | None = None,
        is_split_into_words: bool | None = None,
        delimiter: str | None = None,
        offset_mapping: object = None,
        stride: int | None = None,
        batch_size: int | None = None,
        decoding: str | None = None,
        entity_types: Iterable[str] | None = None,
        names: Names | None = None,
        force_names: Names | None = None,
        forbid_names: Names | None = None,
        threshold: float | None = None,
        alternatives: bool | None = None,
        local_files_only: bool = False,  # `pipeline` uses it to load, and then passes it on
    ) -> tuple[Options, Options, Options]:
        """The arguments that were given, checked: those of `preprocess`, and those of tagging."""
        if offset_mapping is not None:
            raise ValueError("offset_mapping is of no use: each character is one token")
        if delimiter is not None and delimiter.strip():
            raise ValueError(
                f"delimiter must be whitespace or empty: the model would read {delimiter!r} as text"
            )
        reading = {"is_split_into_words": is_split_into_words, "delimiter": delimiter}
        tagging: Options = {"stride": stride, "batch_size": batch_size}
        if aggregation_strategy is not None:
            tagging["aggregation_strategy"] = _check_strategy(aggregation_strategy)
        if ignore_labels is not None:
            is_one = isinstance(ignore_labels, str)
            tagging["ignore_labels"] = frozenset([ignore_labels] if is_one else ignore_labels)
        if decoding is not None:
            tagging["decoding"] = check_decoding(decoding)
        if entity_types is not None:
            known = self.model.config.entity_types
            tagging["entity_types"] = chosen_types(entity_types, known, "entity_types")
        lists = {"names": names, "force_names": force_names, "forbid_names": forbid_names}
        for argument, listed in lists.items():
            if listed is not None:  # indexed here, so that a list given at creation is read once
                tagging[argument] = NameList(listed, argument, self.model, self.ids)
        if threshold is not None:
            tagging["threshold"] = check_threshold(threshold)
        if alternatives is not None:
            tagging["alternatives"] = bool(alternatives)
        return _given(reading), _given(tagging), {}

    def _tagger(self, options: Options) -> Tagger:
        options = {"batch_size": self._batch_size} | options
        options.pop("aggregation_strategy", None)
        return Tagger(self.model, self.ids, device=self.device, **options)

    def _results(self, texts: Iterable[str], options: Options) -> Iterator[list[Entity]]:
        tagger = self._tagger(options)
        strategy = options.get("aggregation_strategy")
        if strategy == "none" or (strategy is None and not tagger.ignored):
            return tagger.tag_characters(texts)
        return (tagged.entities for tagged in tagger.tag(texts))

    # The base class's three steps, for one text. `__call__` takes the middle one for many at once.

    def preprocess(  # type: ignore[override]
        self, text: object, is_split_into_words: bool = False, delimiter: str = " "
    ) -> str:
        if is_split_into_words:
            if not isinstance(text, Sequence) or not _is_words(text):
                raise TypeError("with is_split_into_words, each input must be a list of strings")
            return delimiter.join(text)
        if not isinstance(text, str):
            hint = '; pass one column, such as dataset["text"]' if isinstance(text, Mapping) else ""
            raise TypeError(f"each input must be a string, not {type(text).__name__}{hint}")
        return text

    def _forward(self, text: str, **options: Any) -> list[Entity]:  # type: ignore[override]
        return next(self._results([text], options))

    def postprocess(self, results: list[Entity]) -> list[Entity]:  # type: ignore[override]
        return results


class _SizedResults(Iterator[list[Entity]]):
    """The results for a torch dataset: made as they are asked for, but counted, as for tqdm."""

    def __init__(self, results: Iterator[list[Entity]], length: int) -> None:
        self._results = results
        self._length = length

    def __next__(self) -> list[Entity]:
        return next(self._results)

    def __len__(self) -> int:
        return self._length


def _check_strategy(strategy: object) -> str:
    name = str(getattr(strategy, "value", strategy)).lower()  # a string, or transformers' enum
    if name not in _STRATEGIES:
        raise ValueError(
            f"aggregation_strategy must be one of {', '.join(_STRATEGIES)}, not {strategy!r}"
        )
    return name


def _is_words(value: object) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(word, str) for word in value)


def _given(options: Options) -> Options:
    return {name: value for name, value in options.items() if value is not None}
