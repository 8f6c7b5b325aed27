"""The type of the pipeline's results as a column of a `datasets.Dataset`."""

from datasets import Dataset, Features, IterableDataset, List, Value


def pipeline_features(
    dataset: Dataset | IterableDataset, column: str = "entities", alternatives: bool = False
) -> Features:
    """The dataset's features and one more, for `features=` of a `map` that adds entities.

    Without it, `datasets` takes the type from the first batch, and fails if that has no entity.
    `alternatives` must be as it is for the pipeline.
    """
    text, offset = Value("string"), Value("int64")
    entity = {"entity_group": text, "word": text, "start": offset, "end": offset}
    entity["score"] = Value("float64")
    further = {"alternatives": List(entity)} if alternatives else {}
    return Features({**dataset.features, column: List(entity | further)})
