"""Makes `transformers.pipeline` give this model its own pipeline, and every other model theirs.

transformers has no supported way to do so for one model type: `register_pipeline` takes a task
over for all models, and `custom_pipelines` serves one task name, ignores model objects and demands
`trust_remote_code` even for installed classes. tests/test_call_forms.py guards what is done here.
"""

from typing import Any, Final

from transformers import TokenClassificationPipeline
from transformers.pipelines import PIPELINE_REGISTRY

TASK: Final = "token-classification"


class TaskHint(dict[str, Any]):
    """A `custom_pipelines` that names the task for `pipeline(model=...)` but claims none.

    Every call then goes through the registry, where `register_pipeline` is waiting.
    """

    def __contains__(self, task: object) -> bool:
        return False


def task_hint() -> TaskHint:
    impl = "pipelines.BMESTaggingPipeline"
    return TaskHint({TASK: {"impl": impl, "pt": ["AutoModelForTokenClassification"]}})


def register_pipeline() -> None:
    """Put a router in front of the task's pipeline class, once, and guard the stock class.

    A model that has a `bmes_pipeline` gets that class, so code and weights always match.
    """
    entry = PIPELINE_REGISTRY.supported_tasks[TASK]
    previous: Any = entry["impl"]
    if isinstance(previous, str):
        previous = TokenClassificationPipeline
    if getattr(previous, "routes_bmes_models", False):
        return

    class Router(previous):
        routes_bmes_models = True

        def __new__(cls, model: Any, **kwargs: Any) -> Any:
            return getattr(model, "bmes_pipeline", previous)(model=model, **kwargs)

    check_model_type = TokenClassificationPipeline.check_model_type

    def refuse_bmes_models(self: Any, supported_models: Any) -> None:
        if hasattr(self.model, "bmes_pipeline"):
            raise TypeError(
                "TokenClassificationPipeline would ignore this model's CRF and misgroup its tags; "
                f"call transformers.pipeline({TASK!r}, ...) without `pipeline_class`"
            )
        check_model_type(self, supported_models)

    entry["impl"] = Router
    TokenClassificationPipeline.check_model_type = refuse_bmes_models  # type: ignore[method-assign]
