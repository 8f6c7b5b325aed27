"""The small model that comes with the package. bundle/build.py makes it."""

from pathlib import Path

NAME = "bundled"
FOLDER = Path(__file__).with_name("model")


def located(name: str) -> str:
    """Where a model is. As with names on the Hub, a model's folder of the same name wins."""
    return str(FOLDER) if name == NAME and not Path(name, "config.json").is_file() else name
