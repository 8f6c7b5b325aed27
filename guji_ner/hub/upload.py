"""Publishing a model folder to the Hub in one commit."""

import json
import logging
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path

from huggingface_hub import CommitOperationAdd, HfApi, ModelCard, get_token
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.utils import validate_repo_id
from transformers.dynamic_module_utils import get_relative_import_files

from ..errors import GujiNerError, as_user_error
from ..onnx_encoder import GRAPH
from ..origin import (
    BASE_TERMS,
    BUNDLED_FOLDER,
    CARD,
    RECORD,
    TOKENIZER,
    license_in,
    located,
    name_common_class,
    point_example_at,
    public_name,
)
from .card import EXAMPLE

logger = logging.getLogger(__name__)

_REQUIRED = ("config.json", *TOKENIZER, "modeling.py", CARD)
# Named one by one, so that no checkpoint, pickle or corpus left in the folder can slip in.
_OPTIONAL = (
    "model*.safetensors",
    "model.safetensors.index.json",
    "special_tokens_map.json",
    RECORD,
    "LICENSE*",
)
_LOAD = """
import sys, transformers
sys.modules["guji_ner"] = None
transformers.pipeline("ner", model=sys.argv[1], trust_remote_code=True, device="cpu")(sys.argv[2])
"""


def publish(model: str, repo_id: str, *, private: bool, dry_run: bool) -> list[str]:
    """Lines for the user: the files that would go, or the commit's address."""
    with as_user_error(f"{repo_id!r} cannot name a repository"):
        validate_repo_id(repo_id)
    folder = Path(located(model))
    files = files_to_publish(folder)
    if not dry_run and not get_token():
        raise GujiNerError("no Hugging Face token: run `hf auth login` or set HF_TOKEN")
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, "model")
        copy.mkdir()
        for path in files:
            shutil.copyfile(path, copy / path.name)
        with as_user_error(f"{folder} is not a whole model"):
            name_common_class(copy)
        with as_user_error(f"{folder / CARD} is not a valid model card"):
            _complete_card(copy)
        check_loads(copy, folder)
        if dry_run:
            return [f"{path.name}\t{path.stat().st_size} bytes" for path in sorted(copy.iterdir())]
        return [_upload(copy, repo_id, private)]


def files_to_publish(folder: Path) -> list[Path]:
    """The bundled model goes with the package's code, which its own folder only points to."""
    if not folder.is_dir():
        raise GujiNerError(f"{folder}: there is no such folder")
    if missing := [name for name in _REQUIRED if not (folder / name).is_file()]:
        raise GujiNerError(f"{folder} is not a whole model: it lacks {', '.join(missing)}")
    is_bundled = folder.resolve() == BUNDLED_FOLDER.resolve()
    entry = (Path(__file__).parents[1] if is_bundled else folder) / "modeling.py"
    with as_user_error(f"{folder} is not a whole model"):
        code = {path.name: path for path in (entry, *map(Path, get_relative_import_files(entry)))}
        exported = json.loads((folder / "config.json").read_bytes()).get("exported")
    wanted = (*_REQUIRED, *_OPTIONAL, *([GRAPH] if exported else []))
    files = list(code.values())
    for path in sorted(folder.iterdir()):
        if path.name in code or path.name == "__pycache__":
            continue
        if path.is_file() and any(fnmatch(path.name, pattern) for pattern in wanted):
            files.append(path)
        else:
            logger.info("left out: %s", path.name)
    return files


def _complete_card(folder: Path) -> None:
    """A card that Trainer wrote names no licence, though the weights may have inherited one."""
    card = ModelCard.load(folder / CARD)
    if not card.data.get("license") and (folder / BASE_TERMS).exists():
        card.data["license"] = license_in((folder / BASE_TERMS).read_text("utf-8"))
        card.save(folder / CARD)


def check_loads(copy: Path, folder: Path) -> None:
    """Tag with a `copy` of the files, in a new process and without this package, as users will."""
    logger.info("checking that %s loads", public_name(str(folder)))
    command = [sys.executable, "-X", "utf8", "-c", _LOAD, str(copy), EXAMPLE]
    run = subprocess.run(command, cwd=copy.parent, capture_output=True, encoding="utf-8")
    if run.returncode:
        cause = (run.stderr.strip() or f"exit status {run.returncode}").splitlines()[-1]
        raise GujiNerError(f"{folder} does not load: {cause.replace(str(copy), str(folder))}")


def _upload(folder: Path, repo_id: str, private: bool) -> str:
    """All of its files, in one commit, whose address is given."""
    api = HfApi()
    with _with_the_hubs_reason(repo_id):
        repo_id, is_new = _repository(api, repo_id, private)
    try:
        with _with_the_hubs_reason(repo_id):
            # `private` is ignored for a repository that already exists.
            if private and api.model_info(repo_id).private is False:
                raise GujiNerError(
                    f"{repo_id} exists and is public; make it private on the Hub first"
                )
            card = folder / CARD
            card.write_text(point_example_at(card.read_text("utf-8"), repo_id), "utf-8")
            additions = [CommitOperationAdd(path.name, path) for path in sorted(folder.iterdir())]
            commit = api.create_commit(repo_id, additions, commit_message="Upload guji-ner model")
    except (GujiNerError, KeyboardInterrupt):
        if is_new:
            _remove_if_empty(api, repo_id)
        raise
    return commit.commit_url


def _repository(api: HfApi, repo_id: str, private: bool) -> tuple[str, bool]:
    """Its full name, and whether it was made just now."""
    try:
        return api.create_repo(repo_id, private=private or None).repo_id, True
    except HfHubHTTPError:  # it exists, or the same refusal comes again
        return api.create_repo(repo_id, private=private or None, exist_ok=True).repo_id, False


def _remove_if_empty(api: HfApi, repo_id: str) -> None:
    """A commit may have arrived though its answer did not, so look before deleting."""
    try:
        with _with_the_hubs_reason(repo_id, "cannot remove"):
            if set(api.list_repo_files(repo_id)) <= {".gitattributes"}:
                api.delete_repo(repo_id)
                logger.info("removed the empty repository %s again", repo_id)
    except GujiNerError as error:
        logger.warning("%s. It was made for this upload, and may be empty", error)


@contextmanager
def _with_the_hubs_reason(repo_id: str, what: str = "cannot upload to") -> Iterator[None]:
    """The first line of the client's error has only the status, and the reason stands below it."""
    advice = "Check the name and that the token may write"
    with as_user_error(f"{what} {repo_id}", advice):
        try:
            yield
        except Exception as error:
            refusal = error if isinstance(error, HfHubHTTPError) else error.__cause__
            if not isinstance(refusal, HfHubHTTPError):
                raise
            status = refusal.response.status_code
            reason = " ".join((refusal.server_message or "it gives no reason").split()).rstrip(".")
            message = f"{what} {repo_id}: {reason} (status {status})"
            if status in (401, 403, 404):
                message += f". {advice}"
            raise GujiNerError(message) from error
