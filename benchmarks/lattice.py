"""The CRF against pytorch-crf, and with --step its share of a BERT-base training step.

python benchmarks/lattice.py [--device cuda --step]
"""

import argparse
from functools import partial

import torch
import torchcrf
from timing import medians
from transformers import BertConfig

from guji_ner import RobertaForBMESTagging, RobertaForBMESTaggingConfig
from guji_ner.crf import Lattice, Transitions
from guji_ner.evaluation.report import table
from guji_ner.tags import IGNORED, tag_names

TYPES = list("abcdef")
TAGS = tuple(tag_names(TYPES))


def against_pytorch_crf(device: torch.device, repeats: int) -> str:
    theirs = torchcrf.CRF(len(TAGS), batch_first=True).to(device)
    transitions = Transitions(theirs.start_transitions, theirs.transitions, theirs.end_transitions)
    emissions = (3 * torch.randn(32, 128, len(TAGS), device=device)).requires_grad_()
    labels = torch.randint(len(TAGS), (32, 128), device=device)
    mask = torch.ones_like(labels, dtype=torch.bool)
    lattice = partial(Lattice, TAGS, emissions, mask, transitions)

    their_path = torch.no_grad()(lambda: theirs.decode(emissions, mask))
    contests = {
        "Loss and gradient": (
            lambda: (-theirs(emissions, labels, mask)).backward(),
            lambda: lattice().loss(labels).sum().backward(),
        ),
        "Viterbi, legal paths": (their_path, lambda: lattice().decode("constrained").tolist()),
        "Viterbi, all paths": (their_path, lambda: lattice().decode("unconstrained").tolist()),
    }
    rows = []
    for work, sides in contests.items():
        slow, fast = medians(dict(zip(("theirs", "ours"), sides, strict=True)), repeats).values()
        rows.append([work, f"{1000 * slow:.1f}", f"{1000 * fast:.1f}", f"{slow / fast:.1f}×"])
    return table(["32 × 128, 25 tags", "pytorch-crf, ms", "Ours, ms", "Ratio"], rows)


def share_of_a_step(device: torch.device, repeats: int) -> str:
    config = RobertaForBMESTaggingConfig(BertConfig(vocab_size=21_128), TYPES)
    model = RobertaForBMESTagging(config).train()
    torch.nn.Module.to(model, device)
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-5, fused=True)
    ids = torch.randint(1, 21_128, (32, 256), device=device)
    labels = torch.randint(len(TAGS), ids.shape, device=device)
    labels[:, [0, -1]] = IGNORED
    emissions = torch.randn(*ids.shape, len(TAGS), device=device, requires_grad=True)

    def step() -> None:
        with torch.autocast(device.type, torch.bfloat16, enabled=device.type != "cpu"):
            loss = model(ids, torch.ones_like(ids), labels=labels).loss
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()

    def crf() -> None:
        model.summed_loss(model.lattice(emissions, labels != IGNORED), labels).backward()

    whole, part = medians({"step": step, "crf": crf}, repeats).values()
    row = [f"{1000 * whole:.1f}", f"{1000 * part:.1f}", f"{part / whole:.2%}"]
    return table(["A step at 32 × 256, ms", "Its CRF, ms", "Share"], [row])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", type=torch.device, default="cpu")
    parser.add_argument("--step", action="store_true", help="in bf16, or in fp32 on a CPU")
    parser.add_argument("--repeats", type=int, default=51)
    options = parser.parse_args()
    torch.manual_seed(0)
    print(against_pytorch_crf(options.device, options.repeats))
    if options.step:
        print(share_of_a_step(options.device, options.repeats))


if __name__ == "__main__":
    main()
