"""The small model that comes with the package. bundle/build.py makes it."""

from ..origin import BUNDLED as NAME
from ..origin import BUNDLED_FOLDER as FOLDER
from ..origin import located

__all__ = ["FOLDER", "NAME", "located"]
