import json
import os
import re
import shutil
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import torch
from transformers import AutoConfig, AutoModelForMaskedLM, BertTokenizer
from warm_process import WITH_TRANSFORMERS, warm_interpreter

from guji_ner import RobertaForBMESTagging, character_tokenizer
from guji_ner.documents.marks import Span
from guji_ner.documents.passages import passages
from guji_ner.documents.retagging import retagged
from guji_ner.lexicon import PHRASE_LENGTHS, phrase_keys
from guji_ner.training.starting_model import add_companion

ROOT = Path(__file__).parent.parent
SAMPLE = ROOT / "examples" / "sample.jsonl"
RECORDS = [json.loads(line) for line in SAMPLE.read_text("utf-8").splitlines()]
LEARN_BY_HEART = {
    "num_train_epochs": 40,
    "learning_rate": 1e-2,
    "head_rate": 1.0,
    "dropout": 0.0,
    "eval_strategy": "no",
    "save_strategy": "no",
}
NAMES = dict(zip("司馬相如長安齊楚邯鄲", "BMMEBESSBE", strict=True))  # for the rigged model
# An element that tagging added to a TEI file; its content is group 2.
ADDED = re.compile(r'<((?:\w+:)?\w+)[^<>]* resp="#guji-ner"[^<>]*>(.*?)</\1>', re.DOTALL)
# Put before a script, this makes the package as good as uninstalled.
WITHOUT_PACKAGE = "import sys; sys.modules['guji_ner'] = None\n"


def make_backbone(folder, kind):
    """A masked language model as published: BERT, or RoBERTa with guwenbert's special ids."""
    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]"]
    if kind == "roberta":
        special = ["[CLS]", "[PAD]", "[SEP]", "[UNK]"]
    characters = sorted({c for record in RECORDS for c in record["text"]} | set("abeips12[]"))
    tokens = [*special, "[MASK]", *characters, "12", "##2", "ab"]
    BertTokenizer(vocab={token: n for n, token in enumerate(tokens)}).save_pretrained(folder)
    config = AutoConfig.for_model(
        kind,
        vocab_size=len(tokens),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=66,
        pad_token_id=tokens.index("[PAD]"),
    )
    torch.manual_seed(0)
    AutoModelForMaskedLM.from_config(config).save_pretrained(folder)
    return folder


def python(*arguments, cwd=None, env=None, status=0, executable=sys.executable):
    run = subprocess.run(
        [executable, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | (env or {}),
        capture_output=True,
        encoding="utf-8",
        stdin=subprocess.DEVNULL,
        timeout=280,
    )
    assert run.returncode == status, run.stderr[-3000:]
    return run


def warm_python(*arguments, imported=WITH_TRANSFORMERS, **options):
    """As `python`, in a process that has `imported` these modules already."""
    return python(*arguments, executable=warm_interpreter(imported), **options)


def triples(entities):
    """Pipeline results, or the spans of a JSON record, without their scores."""
    return [(e["start"], e["end"], e.get("entity_group") or e["label"]) for e in entities]


def flags(settings):
    """Python arguments as typed at the command line."""
    return [f"--{name}={value}" for name, value in settings.items()]


def columns(*blocks):
    """A column file, from pairs such as ("蘇軾至", "B-NR E-NR O")."""
    return "\n".join(
        "".join(f"{c}\t{tag}\n" for c, tag in zip(text, tags.split(), strict=True))
        for text, tags in blocks
    )


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def with_names(documents, **names):
    """What tagging gives if the model finds just these strings, such as NR="蘇軾 蘇轍"."""
    label = {name: kind for kind, listed in names.items() for name in listed.split()}

    def tagged(passage):
        found = re.finditer("|".join(map(re.escape, label)), passage.text)
        return replace(
            passage, spans=tuple(Span(*m.span(), label[m[0]], {"score": 0.5}) for m in found)
        )

    return [retagged(d, [tagged(p) for p in passages([d])]) for d in documents]


def plain(documents):
    """Each passage's text, and its entities as (name, type)."""
    return [
        (p.text, [(p.text[s.start : s.end], s.label) for s in p.spans]) for p in passages(documents)
    ]


def cache_as_revision(folder, cache, repository, revision, commit):
    """Put a folder into a cache of the Hub, as if that revision had been downloaded."""
    root = cache / f"models--{repository.replace('/', '--')}"
    shutil.copytree(folder, root / "snapshots" / commit)
    write(root / "refs" / revision, commit)


def with_lexicon(backbone, tokenizer, phrases, **settings):
    """A new model whose lexicon has a random vector for each of these phrases."""
    sizes = {"characters": len(tokenizer), "phrases": len(phrases), "width": 4}
    torch.manual_seed(0)
    model = RobertaForBMESTagging.from_encoder_pretrained(
        backbone, ["NR", "NS", "T"], lexicon=sizes, **settings
    )
    lexicon = model.lexicon
    lexicon.letters.copy_(torch.arange(len(tokenizer)))
    lexicon.letters[tokenizer.all_special_ids] = 0
    ids = [torch.tensor([tokenizer.encode(phrase)[1:-1]]) for phrase in phrases]
    keys = [phrase_keys(each)[0, 0, PHRASE_LENGTHS.index(each.size(1))] for each in ids]
    lexicon.keys.copy_(torch.stack(keys).sort().values)
    lexicon.vectors.random_(-127, 128)
    return model


def with_companion(backbone, tokenizer, trained):
    """A new model, with the tagger in the folder `trained` as its companion."""
    small = RobertaForBMESTagging.from_pretrained(trained)
    torch.manual_seed(0)
    model = RobertaForBMESTagging.from_encoder_pretrained(backbone, small.config.entity_types)
    add_companion(model, tokenizer, small, character_tokenizer(trained))
    return model.eval()


def in_two_processes(*arguments, status=0, start=warm_python):
    """`accelerate launch`, on this machine's CPU."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    return start(
        *("-m", "accelerate.commands.launch", "--multi_gpu", "--num_processes", 2),
        *("--main_process_ip", "127.0.0.1", "--main_process_port", port),
        *arguments,
        status=status,
        env={"CUDA_VISIBLE_DEVICES": ""},
    )
