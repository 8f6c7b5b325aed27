"""Copy a model with its encoder in ONNX Runtime. With --int8 it tags faster on a CPU."""

from argparse import ArgumentParser, Namespace
from pathlib import Path


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="DIR", help="a trained folder, or its name on the Hub")
    parser.add_argument("--int8", action="store_true", help="quantise the encoder")
    parser.add_argument("--output", required=True, type=Path, metavar="DIR")
    parser.add_argument("--overwrite", action="store_true", help="replace a model in --output")


def run(options: Namespace) -> None:
    from ..export.onnx import export

    export(options.model, options.output, int8=options.int8, overwrite=options.overwrite)
