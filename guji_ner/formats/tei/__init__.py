"""TEI P5.

parser.py gives each element's offsets. reader.py builds the edition from them, and asks
selection.py which elements are text. writer.py makes a new file, or has insertion.py mark up the
source. names.py says which element and attributes stand for an entity, in both directions,
and dates.py reads its dates.
seal.py notes what we wrote into each element, and instruction.py keeps a person's decisions.
"""

from .reader import MAX_BYTES, parse, read, recognise
from .writer import CANNOT_JOIN, write

__all__ = ["CANNOT_JOIN", "MAX_BYTES", "parse", "read", "recognise", "write"]
