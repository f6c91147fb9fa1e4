"""The engine's settings: how to train a network, and the textbook's conventions."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

MOST_EPOCHS = 1_000_000

Rule = Literal["backprop", "perceptron", "adaline"]
OptimizerName = Literal["sgd", "momentum", "rmsprop", "adam"]
Amount = Annotated[float, Meta(ge=0, le=1e30)]
Portion = Annotated[float, Meta(ge=0, lt=1)]
Seed = Annotated[int, Meta(ge=0, le=2**53)]


class Record(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Any part of a project: immutable, and strict about its keys."""


class Training(Record, frozen=True):
    """How a network is trained."""

    rule: Rule = "backprop"
    # None is the log loss for a sigmoid or softmax output, and the squared loss for any other.
    loss: Literal["squared", "log"] | None = None
    optimizer: OptimizerName = "sgd"
    rate: Amount = 0.1
    batch: Annotated[int, Meta(ge=1, le=10**9)] = 1
    epochs: Annotated[int, Meta(ge=0, le=MOST_EPOCHS)] = 100
    shuffle: bool = False
    seed: Seed = 0
    # The strengths of the penalties on the weights' sizes and on their squares.
    l1: Amount = 0.0
    l2: Amount = 0.0
    train_biases: bool = True
    momentum: Portion = 0.9
    # How much of its running mean of squares RMS-Prop keeps at each update.
    decay: Portion = 0.9
    # None is the optimizer's own: 1e-7 for RMS-Prop, 1e-8 for Adam.
    epsilon: Annotated[float, Meta(ge=1e-30, le=1)] | None = None
    # Early stopping: how many epochs to wait for a better validation loss.
    patience: Annotated[int, Meta(ge=1, le=MOST_EPOCHS)] | None = None
    # A batch's gradient is shortened to this length, if it is longer.
    clip: Annotated[float, Meta(gt=0, le=1e30)] | None = None
    # The rate rises from 0 for so many epochs; then it falls to a tenth in so many more.
    warm_up: Annotated[float, Meta(ge=0, le=MOST_EPOCHS)] = 0.0
    cool_down: Annotated[float, Meta(ge=0, le=MOST_EPOCHS)] = 0.0

    @property
    def has_schedule(self) -> bool:
        """Whether the rate changes as training goes on."""
        return bool(self.warm_up or self.cool_down)

    def rate_at(self, epochs: float) -> float:
        """Return the rate of the update that brings training to this many epochs."""
        if epochs < self.warm_up:
            return self.rate * epochs / self.warm_up
        if not self.cool_down:
            return self.rate
        cooled_share = min((epochs - self.warm_up) / self.cool_down, 1)
        return self.rate * (1 - 0.9 * cooled_share)

    @property
    def is_plain_descent(self) -> bool:
        """Whether each weight changes by −rate · gradient, and by nothing else."""
        return self.optimizer == "sgd" and not (
            self.l1 or self.l2 or self.clip or self.has_schedule
        )


class Conventions(Record, frozen=True):
    """The small choices on which textbooks differ."""

    # Whether a sum that lies exactly on the threshold fires.
    step_at_zero: Literal[0, 1] = 1
    # `sign` gives 0, which is neither class, for a sum within this distance of 0.
    dead_zone: Amount | None = None
    # After a mistake, a perceptron moves by rate · error · input, or by rate · target · input.
    perceptron_update: Literal["error", "target"] = "error"
    # Whether a batch's gradient is the mean or the sum of its examples' gradients.
    batch: Literal["mean", "sum"] = "mean"
    # Whether the squared loss has a factor of ½.
    half: bool = True
    # Whether a filter is turned by 180° before it slides, as in a mathematical convolution.
    flip_kernel: bool = False
