"""The lattice against a twin that enumerates every path, and against pytorch-crf."""

import math
from collections import Counter
from itertools import product

import pytest
import torch
import torchcrf
from hypothesis import given
from hypothesis import strategies as st

from guji_ner import crf, crf_algorithms, crf_speedups
from guji_ner.crf import Lattice, Transitions
from guji_ner.crf_spans import likely_spans, path_log_probabilities
from guji_ner.tags import IGNORED, read_runs, tag_names

ONE_TYPE = tuple(tag_names(["NR"]))
TWO_TYPES = tuple(tag_names(["NR", "NS"]))
O, B, M, E, S = range(5)  # noqa: E741


@pytest.fixture(autouse=True, scope="module", params=["numpy", "torch", "textbook"])
def route(request):
    """Every test runs through the CPU's speed-ups, the accelerators' and the textbook forms."""
    with pytest.MonkeyPatch.context() as patch:
        if request.param != "numpy":
            patch.setattr(crf, "best_path", crf_algorithms.viterbi)
        if request.param == "torch":
            patch.setattr(crf_speedups, "_NUMPY_DEVICES", ())
        elif request.param == "textbook":
            patch.setattr(crf_speedups, "_TRUSTED", math.inf)
        yield request.param


def is_legal(tags, path):
    return all(run.whole for run in read_runs([tags[tag] for tag in path]))


def enumerate_paths(lattice, row, legal, allowed=None):
    """Every path through one row, and its score in float64."""
    live = lattice.mask[row].nonzero()[:, 0]
    choices = [
        [k for k in range(len(lattice.tags)) if allowed is None or allowed[row, t, k]] for t in live
    ]
    paths = [p for p in product(*choices) if not legal or is_legal(lattice.tags, p)]
    if not len(live):
        return paths, torch.zeros(1, dtype=torch.float64)
    start, step, end = (x.double() for x in lattice.transitions)
    p = torch.tensor(paths)
    scores = start[p[:, 0]] + step[p[:, :-1], p[:, 1:]].sum(1) + end[p[:, -1]]
    return paths, scores + lattice.emissions[row, live].double()[range(len(live)), p].sum(1)


def flat(emissions, tags=ONE_TYPE):
    emissions = torch.tensor([emissions], dtype=torch.float32)
    zeros = torch.zeros(len(tags), len(tags))
    mask = torch.ones(emissions.shape[:2], dtype=torch.bool)
    return Lattice(tags, emissions, mask, Transitions(zeros[0], zeros, zeros[0]))


@st.composite
def lattices(draw):
    """Masks have gaps anywhere, and rows can be empty."""
    tags = draw(st.sampled_from([ONE_TYPE, TWO_TYPES]))
    rows, k = draw(st.integers(1, 3)), len(tags)
    length = draw(st.integers(1, 4 if tags == ONE_TYPE else 3))
    spread = draw(st.sampled_from([0.5, 3.0, 30.0, 200.0]))
    torch.manual_seed(draw(st.integers(0, 2**20)))
    emissions, *transitions = (
        (spread * torch.randn(shape)).requires_grad_()
        for shape in [(rows, length, k), (k,), (k, k), (k,)]
    )
    return Lattice(tags, emissions, torch.rand(rows, length) < 0.8, Transitions(*transitions))


def some_tags(lattice):
    allowed = torch.rand(lattice.emissions.shape) < 0.6
    allowed[:, :, O] = True
    return allowed


@given(lattices(), st.booleans())
def test_loss_and_gradient_equal_enumeration(lattice, legal):
    gold = some_tags(lattice)
    weights = torch.rand(len(gold))
    paths = lattice.legal() if legal else lattice
    loss = paths.loss(paths.restrict(gold))
    expected = torch.stack(
        [
            enumerate_paths(lattice, row, legal)[1].logsumexp(0)
            - enumerate_paths(lattice, row, legal, gold)[1].logsumexp(0)
            for row in range(len(gold))
        ]
    )
    torch.testing.assert_close(loss.double(), expected, atol=1e-4, rtol=1e-5)
    assert (loss >= 0).all()
    if lattice.mask.any():
        leaves = [lattice.emissions, *lattice.transitions]
        ours, theirs = (
            torch.autograd.grad((weights * x).sum(), leaves, materialize_grads=True)
            for x in (loss, expected)
        )
        torch.testing.assert_close(ours, theirs, atol=2e-4, rtol=1e-4)


@given(lattices(), st.booleans(), st.booleans())
def test_viterbi_finds_the_best_path(lattice, legal, restricted):
    allowed = some_tags(lattice) if restricted else None
    narrowed = lattice.restrict(allowed) if restricted else lattice
    decoded = narrowed.decode("constrained" if legal else "unconstrained")
    assert (decoded[~lattice.mask] == IGNORED).all()
    for row, mask in enumerate(lattice.mask):
        paths, scores = enumerate_paths(lattice, row, legal, allowed)
        assert tuple(decoded[row, mask].tolist()) == paths[scores.argmax()]


@given(lattices(), st.sampled_from(["constrained", "greedy", "unconstrained"]))
def test_span_probabilities_equal_enumeration(lattice, decoding):
    decoded = lattice.decode(decoding)
    alone, given_previous = path_log_probabilities(lattice.legal(), decoded)
    for row, mask in enumerate(lattice.mask):
        paths, scores = enumerate_paths(lattice, row, legal=True)
        chosen = tuple(decoded[row, mask].tolist())
        for end in range(1, len(chosen) + 1):
            for start in range(end):
                agree = torch.tensor([p[start:end] == chosen[start:end] for p in paths])
                log = alone[row, mask][start] + given_previous[row, mask][start + 1 : end].sum()
                expected = scores.detach().softmax(0)[agree].sum().item()
                assert log.exp().item() == pytest.approx(expected, abs=1e-4)


@given(lattices())
def test_likely_spans_equal_enumeration(lattice):
    for row, found in enumerate(likely_spans(lattice.legal(), 0.01)):
        paths, scores = enumerate_paths(lattice, row, legal=True)
        expected = Counter()
        for path, probability in zip(paths, scores.softmax(0).tolist(), strict=True):
            for run in read_runs([lattice.tags[tag] for tag in path]):
                expected[run[:3]] += probability
        likely = {span: p for span, p in expected.items() if p >= 0.01}
        assert {r[:3]: r.probability for r in found} == pytest.approx(likely, abs=1e-4)


@given(lattices())
def test_greedy_is_equation_two(lattice):
    decoded = lattice.decode("greedy")
    start, step, _ = lattice.transitions
    for row, mask in enumerate(lattice.mask):
        path, previous = [], "O"
        for logits in lattice.emissions[row, mask]:
            scores = (logits + (step[path[-1]] if path else start)).tolist()
            if previous[0] in "BM":
                options = [lattice.tags.index(p + previous[1:]) for p in "ME"]
            else:
                options = [k for k, tag in enumerate(lattice.tags) if tag[0] in "OBS"]
            path.append(max(options, key=scores.__getitem__))
            previous = lattice.tags[path[-1]]
        assert decoded[row, mask].tolist() == path


def test_equations_five_to_seven_by_hand():
    emissions = torch.tensor([[[1.0, 2, 0, 0, 0], [9, 9, 9, 9, 9], [0.5, 0, 0, 3, 0]]])
    start, step, end = torch.zeros(5), torch.zeros(5, 5), torch.zeros(5)
    start[B], step[B, E], end[E] = 0.25, 0.5, -1.0
    mask, path = torch.tensor([[True, False, True]]), torch.tensor([[B, IGNORED, E]])
    lattice = Lattice(ONE_TYPE, emissions, mask, Transitions(start, step, end)).legal()
    assert lattice.emission_score(path).item() == 2 + 3
    assert lattice.transition_score(path).item() == 0.25 + 0.5 - 1
    z = sum(map(math.exp, [4.75, 1.5, 1, 0.5, 0]))  # B E, O O, O S, S O and S S
    assert lattice.log_probability(path).exp().item() == pytest.approx(math.exp(4.75) / z)


def test_agrees_with_pytorch_crf():
    torch.manual_seed(0)
    tags = tuple(tag_names("abcdef"))
    reference = torchcrf.CRF(len(tags), batch_first=True)
    for parameter in reference.parameters():
        torch.nn.init.normal_(parameter)
    emissions = (3 * torch.randn(6, 90, len(tags))).requires_grad_()
    mask = torch.arange(90) < torch.tensor([90, 1, 2, 40, 89, 17])[:, None]
    labels = torch.randint(len(tags), (6, 90))
    transitions = reference.start_transitions, reference.transitions, reference.end_transitions
    lattice = Lattice(tags, emissions, mask, Transitions(*transitions))

    ours = lattice.loss(labels)
    torch.testing.assert_close(
        ours, lattice.loss(lattice.restrict(torch.eye(len(tags)).bool()[labels]))
    )
    theirs = -reference(emissions, labels, mask, reduction="none")
    torch.testing.assert_close(ours, theirs, atol=1e-3, rtol=1e-5)
    gradients = [torch.autograd.grad(x.sum(), [emissions, *transitions]) for x in (ours, theirs)]
    torch.testing.assert_close(*gradients, atol=1e-3, rtol=1e-3)
    decoded = lattice.decode("unconstrained")
    assert [row[m].tolist() for row, m in zip(decoded, mask, strict=True)] == reference.decode(
        emissions, mask
    )


@pytest.mark.parametrize(("length", "paths"), [(1, 2), (2, 5), (3, 13), (4, 34)])
def test_legal_paths_are_counted(length, paths):
    assert flat([[0] * 5] * length).legal().log_partition().exp().item() == pytest.approx(paths)


def test_the_three_decodings_differ_where_m_is_highest():
    lattice = flat([[0, 2, 3, 1, 0], [0, 1, 3, 1, 0], [0, 1, 3, 2, 0]])
    assert lattice.decode("unconstrained").tolist() == [[M, M, M]]
    assert lattice.decode("greedy").tolist() == [[B, M, M]]
    assert lattice.decode("constrained").tolist() == [[B, M, E]]


@given(st.lists(st.lists(st.floats(width=32), min_size=9, max_size=9), min_size=1, max_size=8))
def test_constrained_is_legal_whatever_the_scores(emissions):
    assert is_legal(TWO_TYPES, flat(emissions, TWO_TYPES).decode("constrained")[0].tolist())


def test_long_texts_keep_their_precision():
    torch.manual_seed(0)
    lattice = flat((20 * torch.randn(3000, 5) + 50).tolist())
    path = lattice.decode("unconstrained")
    alone, _ = path_log_probabilities(lattice, path)
    expected = lattice.emissions.double().log_softmax(2).amax(2)
    torch.testing.assert_close(alone.double().exp(), expected.exp(), atol=1e-3, rtol=0)


def test_a_path_that_falls_far_behind_twice_is_not_lost():
    falls, gains = [[0, -900, -90, -900, -900]] * 10, [[-90, -9000, 0, -9000, -9000]] * 30
    lattice = flat([[0, 0, -900, -900, -900], *falls, *gains, *falls, [0, -900, -900, 0, -900]])
    assert lattice.legal().log_partition().item() == pytest.approx(
        -1800 + math.log(4), abs=0.01
    )  # 4 paths tie


def test_forbidding_every_path_is_seen():
    lattice = flat([[0] * 5] * 3).legal().restrict(torch.eye(5).bool()[[O, M, O]][None])
    assert lattice.log_partition().item() == -math.inf
    assert flat([[0] * 5] * 3).legal().loss(torch.tensor([[O, M, O]])).item() == math.inf


def test_ordinary_scores_take_the_fast_route(route):
    torch.manual_seed(0)
    lattice = flat((8 * torch.randn(200, 9)).tolist(), TWO_TYPES).legal()
    assert isinstance(lattice.sums(), crf_speedups.ScaledForwardBackward) == (route != "textbook")


def test_bf16_scores_are_summed_in_fp32():
    lattice = flat([[0] * 5] * 510)
    half = Lattice(ONE_TYPE, lattice.emissions.bfloat16(), lattice.mask, lattice.transitions)
    gold = torch.eye(5, dtype=torch.bool)[[O] * 510][None]
    with torch.autocast("cpu", torch.bfloat16):
        assert half.loss(half.restrict(gold)).item() == pytest.approx(510 * math.log(5), rel=1e-5)
