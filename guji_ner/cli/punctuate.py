"""Put the model's punctuation into files, folders or a piece of text that have none."""

from argparse import ArgumentParser, Namespace

from .. import formats
from ..jobs.punctuating import PunctuateStep
from .options import add_input, make_job
from .plain_flags import add_output
from .tag import add_sources, check_sources, reads_files, run_on_texts


def configure(parser: ArgumentParser) -> None:
    add_sources(parser)
    add_input(parser, formats.READABLE)
    add_output(parser, "a file, or a folder for one text file per input (default: standard output)")
    parser.set_defaults(to="text")


def run(options: Namespace) -> None:
    check_sources(options)
    punctuate = PunctuateStep(options.model, {}, device=options.device)
    if reads_files(options):
        make_job(options).run(punctuate)
    else:
        run_on_texts(options, [punctuate])
