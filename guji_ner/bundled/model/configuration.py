"""Under `trust_remote_code`, this folder runs the installed code. A saved copy has its own."""

from guji_ner.configuration import RobertaForBMESTaggingConfig  # noqa: F401
