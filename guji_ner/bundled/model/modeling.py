"""Under `trust_remote_code`, this folder runs the installed code. A saved copy has its own."""

from guji_ner.modeling import RobertaForBMESTagging  # noqa: F401
