import copy
import json

import msgspec
import numpy as np
import pytest
import torch
from hypothesis import assume, given, settings
from torch.nn import functional

from neurosim.api.records import records
from neurosim.data.split import TRAINING
from neurosim.engine import split_batch
from neurosim.engine.layers import embedding
from neurosim.lab.experiments.stacks import Stack
from neurosim.lab.runs.scoring import score_set
from neurosim.lab.runs.trace import trace_of
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.editing import edits
from neurosim.project.presets import families
from neurosim.project.presets.defaults import hidden_layers
from tests.engine.test_against_pytorch import ACTIVATIONS, KerasRMSProp
from tests.projects import document, project_of, run_of, sequences


def recurrent(layer, x, w, b):
    state, states = torch.zeros(len(b), dtype=x.dtype), []
    for row in x:
        state = ACTIVATIONS[layer["activation"]]((torch.cat([row, state]) @ w + b)[None])[0]
        states.append(state)
    return torch.stack(states)


def lstm(layer, x, w, b):
    units, inputs = len(b) // 4, x.shape[1]
    zeros = torch.zeros(1, 1, units, dtype=x.dtype)
    parts = [w[:inputs].T, w[inputs:].T, b, 0 * b.detach()]
    return torch.lstm(x[:, None], (zeros, zeros), parts, True, 1, 0.0, True, False, False)[0][:, 0]


def attention(layer, x, w, b):
    q, k, v = (x @ w + b).unflatten(1, (3, layer.get("heads", 1), -1)).permute(1, 2, 0, 3)
    scale = None if layer.get("scaled", True) else 1
    mixed = functional.scaled_dot_product_attention(q, k, v, is_causal=layer["causal"], scale=scale)
    return mixed.transpose(0, 1).flatten(1)


KINDS = {
    "dense": lambda k, x, w, b: x @ w + b,
    "norm": lambda k, x, w, b: functional.layer_norm(x, w.shape, w, b),
    "embedding": lambda k, x, w, b: functional.embedding(x[:, 0], w),
    "positions": lambda k, x, w, b: x + w[: len(x)],
    "summary": lambda k, x, w, b: x.mean(0, keepdim=True) if k["take"] == "mean" else x[-1:],
    "recurrent": recurrent,
    "lstm": lstm,
    "attention": attention,
}


def loss_in_pytorch(doc, row, weights, biases):
    """Of one example, with no padding at all."""
    data, layers = doc["data"], doc["network"]["layers"]
    count = len(row) - len(data["targets"])
    x, y = ([cell for cell in part if cell is not None] for part in (row[:count], row[count:]))
    if data["tokens"]:
        values = [torch.tensor([*map(data["tokens"].index, x)])[:, None]]
    else:
        values = [torch.tensor(x, dtype=torch.float64).reshape(-1, count // data["sequence"])]
    for index, (layer, w, b) in enumerate(zip(layers, weights, biases, strict=True)):
        sources, kind = [values[k] for k in layer.get("from", [index])], layer.get("kind", "dense")
        z = sum(sources) if kind == "add" else KINDS[kind](layer, torch.cat(sources, 1), w, b)
        values.append(ACTIVATIONS[layer["activation"]](z) if kind == "dense" else z)
    if isinstance(y[0], str):
        y = np.eye(len(data["tokens"]))[[*map(data["tokens"].index, y)]]
    y = torch.tensor(y, dtype=torch.float64).reshape(z.shape)
    if doc["training"]["loss"] != "log":
        loss = ((values[-1] - y) ** 2).sum() * (0.5 if doc["conventions"]["half"] else 1)
    elif layer["activation"] == "sigmoid":
        loss = functional.binary_cross_entropy_with_logits(z, y, reduction="sum")
    else:
        loss = functional.cross_entropy(z, y, reduction="sum")
    return loss / len(z)


def train_in_pytorch(doc, updates):
    training, layers, rows = doc["training"], doc["network"]["layers"], doc["data"]["rows"]
    weights, biases = (
        [torch.tensor(k.get(key, []), dtype=torch.float64, requires_grad=True) for k in layers]
        for key in ("weights", "biases")
    )
    trained = [p for p in weights + biases * training["train_biases"] if p.numel()]
    optimizer = {
        "sgd": lambda: torch.optim.SGD(trained, 1),
        "rmsprop": lambda: KerasRMSProp(trained, 1),
        "adam": lambda: torch.optim.Adam(trained, 1),
    }[training["optimizer"]]()
    batches = [rows[k : k + training["batch"]] for k in range(0, len(rows), training["batch"])]
    for update in range(updates):
        batch = batches[update % len(batches)]
        for p in weights + biases:
            p.grad = None
        loss = sum(loss_in_pytorch(doc, row, weights, biases) for row in batch)
        (loss / (len(batch) if doc["conventions"]["batch"] == "mean" else 1)).backward()
        if training["clip"]:
            torch.nn.utils.clip_grad_norm_(trained, training["clip"])
        for w in filter(torch.numel, weights):
            w.grad += training["l1"] * w.detach().sign() + training["l2"] * w.detach()
        warm, cool = training["warm_up"], training["cool_down"]
        corners = [0, warm, warm + cool], [not warm, 1, 0.1 if cool else 1]
        optimizer.rate = training["rate"] * np.interp((update + 1) / len(batches), *corners)
        for group in getattr(optimizer, "param_groups", ()):
            group["lr"] = optimizer.rate
        optimizer.step()
    flat = [torch.cat([w.ravel(), b]) for w, b in zip(weights, biases, strict=True)]
    return torch.cat(flat).detach().numpy()


@settings(max_examples=120)
@given(sequences(optimizer="sgd") | sequences(optimizer="rmsprop"))
def test_training_agrees_with_pytorch_which_is_given_no_padding(doc):
    run = run_of(doc)
    run.advance(step := run.compiled.step_at(8))
    np.testing.assert_allclose(run.weights(step), train_in_pytorch(doc, 8), rtol=0, atol=1e-9)


def transformer(length=5, width=8, blocks=2):
    random, tokens = np.random.default_rng(0), [*"abcdef"]
    texts = random.choice(tokens, (6, length + 1)).tolist()
    data = {"sequence": length, "tokens": tokens}
    output = [{"kind": "embedding", "units": 1}, {"activation": "softmax"}]
    doc = document([k[:-1] for k in texts], [k[1:] for k in texts], output, data=data)
    project = project_of(doc)
    hidden = hidden_layers(project.data, "transformer", families.SequenceSize((width,) * blocks))
    project = edits.with_layers(project, [*hidden, project.network.layers[-1]])
    layers = edits.with_weights(project, CompiledProject(project).start).network.layers
    doc["network"]["layers"] = json.loads(
        msgspec.json.encode(layers, enc_hook=lambda k: k.array.tolist())
    )
    doc["conventions"] = {"batch": "mean"}
    doc["training"] = {"loss": "log", "optimizer": "sgd", "rate": 0.05, "batch": 2, "clip": None}
    doc["training"] |= {"l1": 0, "l2": 0, "train_biases": True, "warm_up": 2, "cool_down": 20}
    return doc


def test_a_transformer_of_two_blocks_agrees_with_pytorch_over_a_hundred_updates():
    run = run_of(doc := transformer())
    run.advance(step := run.compiled.step_at(100))
    assert run.compiled.architecture.parameter_count > 1500
    np.testing.assert_allclose(run.weights(step), train_in_pytorch(doc, 100), rtol=0, atol=1e-9)


@pytest.mark.parametrize("changed", range(1, 5))
def test_a_later_token_never_changes_an_earlier_prediction(changed):
    doc = transformer()
    other = copy.deepcopy(doc)
    row = other["data"]["rows"][0]
    row[changed] = "a" if row[changed] != "a" else "b"
    one, two = (next(records(run_of(each, 1), 1))["layers"][-1]["outputs"] for each in (doc, other))
    assert one[:changed] == two[:changed]
    assert one[changed] != two[changed]


@given(sequences(batch=100, l1=0, l2=0))
def test_gradients_agree_with_finite_differences(doc):
    doc["conventions"]["batch"], doc["training"]["clip"] = "mean", None
    run = run_of(doc)
    start, nudges = run.compiled.start, 1e-6 * np.eye(run.compiled.architecture.parameter_count)
    above, below = (
        np.array([score_set(run.compiled, start + way * k, TRAINING).loss for k in nudges])
        for way in (1, -1)
    )
    np.testing.assert_allclose(trace_of(run, 0).update.gradient, (above - below) / 2e-6, 1e-5, 1e-7)


@given(sequences(dropout=True, optimizer="sgd", batch=5))
def test_halves_stacks_and_looking_rows_up_all_learn_the_same(monkeypatch, doc):
    expected = (run := run_of(doc, 2)).weights(run.step)
    assume(not run.verdict)
    stack = Stack([run.compiled] * 2)
    assert len([*stack.train(2)])
    np.testing.assert_allclose(stack.weights, [expected] * 2, rtol=0, atol=1e-12)
    with monkeypatch.context() as patch:
        patch.setattr(split_batch, "_LEAST_FLOPS", 0)
        patch.setattr(split_batch, "_LEAST_FLOPS_PER_CALL", 0)
        patch.setattr(embedding, "_FEW_TOKENS", 0)
        other = run_of(doc, 2)
        np.testing.assert_allclose(other.weights(run.step), expected, rtol=0, atol=1e-12)
        np.testing.assert_allclose(other.curves.scores, run.curves.scores, atol=1e-12)
        halved = trace_of(other, 1)
    for one, two in zip(halved.layers, trace_of(run, 1).layers, strict=True):
        np.testing.assert_allclose(one.delta, two.delta, rtol=0, atol=1e-12)
