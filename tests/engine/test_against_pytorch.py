import numpy as np
import pytest
import torch
from hypothesis import assume, given, settings
from torch.nn import functional

from neurosim.data.split import TRAINING
from neurosim.engine import split_batch
from neurosim.lab.runs.scoring import score_set
from neurosim.lab.runs.trace import trace_of
from tests.projects import convolutions, document, graphs, networks, run_of

torch.set_num_threads(1)

ACTIVATIONS = {
    "identity": lambda z: z,
    "sigmoid": torch.sigmoid,
    "tanh": torch.tanh,
    "relu": torch.relu,
    "leaky_relu": functional.leaky_relu,
    "softmax": lambda z: torch.softmax(z, 1),
}


def pooled(layer, sources):
    pool = functional.max_pool2d if layer["take"] == "max" else functional.avg_pool2d
    return pool(*sources, layer["size"], layer["stride"])


KINDS = {
    "dense": lambda k, sources, w, b: torch.cat([x.flatten(1) for x in sources], 1) @ w + b,
    "add": lambda k, sources, w, b: sum(sources),
    "norm": lambda k, sources, w, b: functional.layer_norm(*sources, w.shape, w, b),
    "convolution": lambda k, sources, w, b: functional.conv2d(
        *sources, w, b, k["stride"], k["padding"]
    ),
    "pooling": lambda k, sources, w, b: pooled(k, sources),
}


def activated(activation, z):
    if isinstance(activation, str):
        return ACTIVATIONS[activation](z)
    return torch.stack([ACTIVATIONS[name](z[:, k]) for k, name in enumerate(activation)], 1)


class KerasRMSProp:
    """PyTorch's RMSprop has epsilon outside the root, and the course has it inside."""

    def __init__(self, parameters, rate):
        self.squares = {p: torch.zeros_like(p) for p in parameters}
        self.rate = rate

    @torch.no_grad()
    def step(self):
        for p, r in self.squares.items():
            r.mul_(0.9).add_(0.1 * p.grad**2)
            p -= self.rate * p.grad / torch.sqrt(r + 1e-7)


def train_in_pytorch(doc, updates, masks=None):
    training, conventions, layers = doc["training"], doc["conventions"], doc["network"]["layers"]
    rows = torch.tensor(doc["data"]["rows"], dtype=torch.float64)
    inputs, rate = rows.shape[1] - len(doc["data"]["targets"]), training["rate"]
    weights, biases = (
        [torch.tensor(k.get(key, []), dtype=torch.float64, requires_grad=True) for k in layers]
        for key in ("weights", "biases")
    )
    learning = [
        k for k, layer in enumerate(layers) if "weights" in layer and layer.get("learns", 1)
    ]
    trained = [weights[k] for k in learning] + [
        biases[k] for k in learning if training["train_biases"]
    ]
    optimizer = {
        "sgd": lambda: torch.optim.SGD(trained, rate),
        "momentum": lambda: torch.optim.SGD(trained, rate, momentum=training["momentum"]),
        "rmsprop": lambda: KerasRMSProp(trained, rate),
        "adam": lambda: torch.optim.Adam(trained, rate),
    }[training["optimizer"]]()
    batches = rows.split(training["batch"])
    for update in range(updates):
        batch = batches[update % len(batches)]
        x, y, values = batch[:, :inputs], batch[:, inputs:], []
        x = x.reshape(len(x), *doc["data"].get("image", [-1]))
        for index, (layer, w, b) in enumerate(zip(layers, weights, biases, strict=True)):
            if masks and (keep := masks(update)[index]) is not None:
                share = layers[index - 1]["dropout"] if index else doc["network"]["input_dropout"]
                x = x * torch.tensor(keep.T != 0).reshape(x.shape) / (1 - share)
            values.append(x)
            z = KINDS[layer.get("kind", "dense")](
                layer,
                [values[k] for k in layer.get("from", [index])],
                w.flip(2, 3) if w.ndim == 4 and conventions["flip_kernel"] else w,
                b,
            )
            x = activated(layer.get("activation", "identity"), z)
        if training["loss"] != "log":
            loss = ((x - y) ** 2).sum() * (0.5 if conventions["half"] else 1)
        elif layer["activation"] == "sigmoid":
            loss = functional.binary_cross_entropy_with_logits(z, y, reduction="sum")
        else:
            loss = functional.cross_entropy(z, y, reduction="sum")
        loss = loss / (len(batch) if conventions["batch"] == "mean" else 1)
        loss = loss + sum(
            training["l1"] * w.abs().sum() + training["l2"] / 2 * (w**2).sum() for w in weights
        )
        for p in weights + biases:
            p.grad = None
        loss.backward()
        optimizer.step()
    matrices = (w.flatten(1).T if w.ndim == 4 else w for w in weights)
    flat = [torch.cat([w.ravel(), b]) for w, b in zip(matrices, biases, strict=True)]
    return torch.cat(flat).detach().numpy()


@pytest.mark.slow
@settings(max_examples=210)
@given(networks() | graphs() | convolutions())
def test_a_hundred_updates_agree_with_pytorch(doc):
    run = run_of(doc)
    run.advance(step := run.compiled.step_at(100))
    expected = train_in_pytorch(doc, 100)
    if abs(run.weights(step) - expected).max() > 1e-9:
        # Near a minimum RMS-Prop is chaotic, and so is Adam on a gradient that is 0 but for
        # rounding. There PyTorch does not agree with itself either.
        doc["training"]["rate"] *= 1 + 1e-15
        assume(abs(train_in_pytorch(doc, 100) - expected).max() < 1e-12)
    np.testing.assert_allclose(run.weights(step), expected, rtol=0, atol=1e-9)


@given(
    networks(dropout=True, shuffle=False)
    | graphs(dropout=True, shuffle=False, optimizer="sgd")
    | convolutions(dropout=True, shuffle=False, optimizer="sgd")
)
def test_dropout_agrees_with_pytorch_given_the_same_dropped_units(doc):
    run = run_of(doc)
    run.advance(step := run.compiled.step_at(20))

    def masks(update):
        trace = trace_of(run, update)
        return [trace.input_dropout_factors, *(layer.dropout_factors for layer in trace.layers)]

    np.testing.assert_allclose(
        run.weights(step), train_in_pytorch(doc, 20, masks), rtol=0, atol=1e-9
    )


@given(convolutions(dropout=True, shuffle=False, optimizer="sgd", batch=5))
def test_a_batch_in_two_halves_learns_and_is_traced_as_a_whole_one(monkeypatch, doc):
    def traced(least):
        monkeypatch.setattr(split_batch, "_LEAST_FLOPS", least)
        run = run_of(doc, 2)
        trace = trace_of(run, 1)
        return [run.weights(run.step), trace.losses, *(k.delta for k in trace.layers)]

    for whole, halved in zip(traced(10**9), traced(0), strict=True):
        np.testing.assert_allclose(halved, whole, rtol=0, atol=1e-12)


@given(networks(batch=100, l1=0, l2=0) | graphs(batch=100, l1=0, l2=0))
def test_gradients_agree_with_finite_differences(doc):
    doc["conventions"]["batch"] = "mean"
    run = run_of(doc)
    start = run.compiled.start

    def loss(weights):
        return score_set(run.compiled, weights, TRAINING).loss

    slopes = [
        (loss(start + nudge) - loss(start - nudge)) / 2e-6 for nudge in 1e-6 * np.eye(len(start))
    ]
    np.testing.assert_allclose(trace_of(run, 0).update.gradient, slopes, rtol=1e-6, atol=1e-7)


@pytest.mark.parametrize("share", [0.2, 0.5])
def test_dropout_drops_its_share(share):
    layers = [{"activation": "tanh", "units": 50, "dropout": share}, {"activation": "identity"}]
    run = run_of(document([[1]] * 400, [0.5] * 400, layers, batch=400))
    first, second = (trace_of(run, update).layers[0].dropout_factors for update in (0, 1))
    assert (first == 0).mean() == pytest.approx(share, abs=0.01)
    assert (first != second).any()


@pytest.mark.parametrize("activation", ["sigmoid", "softmax"])
def test_log_loss_does_not_overflow(activation):
    layers = [{"activation": activation, "weights": [[-5000, 5000]], "biases": [0, 0]}]
    assert trace_of(run_of(document([[1]], [[1, 0]], layers)), 0).loss(0) == 10_000
