"""Writes the part of a training script that learns: the loss, the optimizer and the loop."""

from collections.abc import Iterator

import numpy as np

from neurosim.data.split import VALIDATION
from neurosim.engine.architecture import OutputHead
from neurosim.engine.arithmetic import Array
from neurosim.engine.optimizers import epsilon_of
from neurosim.export.code.kinds import script_parts
from neurosim.export.code.pytorch.data import has_class_numbers
from neurosim.export.code.pytorch.module import (
    LOAD_WEIGHTS,
    ModuleWriter,
    arrays_source,
    outputs_source,
)
from neurosim.lab.runs.replay import Replayer
from neurosim.language import tr

_RMSPROP = '''class RMSProp(torch.optim.Optimizer):
    """{about}"""

    def __init__(self, parameters, lr, decay, eps):
        super().__init__(parameters, {{"lr": lr, "decay": decay, "eps": eps}})

    @torch.no_grad()
    def step(self):
        for group in self.param_groups:
            for weight in group["params"]:
                square = self.state[weight].setdefault("square", torch.zeros_like(weight))
                square.lerp_(weight.grad**2, 1 - group["decay"])
                weight -= group["lr"] * weight.grad / (square + group["eps"]).sqrt()

'''


class LearningWriter:
    """Writes four sections of a training script: the model, the loss, the optimizer and the loop.

    They use the tensors that earlier sections define: x, y, the row numbers `training` and
    `validation`, and for sequences `lengths` and `scored`.
    """

    def __init__(self, module: ModuleWriter) -> None:
        self.module = module
        self.compiled = module.compiled
        self.architecture = module.architecture
        self.training = self.compiled.project.training
        # A trainer at the start of a run knows which weights are frozen or cut.
        replayer = Replayer(self.compiled, ())
        replayer.apply_change()
        self.starting_weights = replayer.trainer.effective_weights
        movable = replayer.trainer.movable
        if movable is None:
            movable = np.ones(self.architecture.parameter_count)
        # A tensor that never moves is frozen, and one that moves in part gets a mask. If nothing
        # moves, all get masks, since PyTorch refuses an optimizer that has no parameters.
        self._frozen: list[str] = []
        self._masks: dict[str, Array] = {}
        masks = module.parameters(movable)
        anything_moves = any(mask.any() for mask in masks.values())
        for name, mask in masks.items():
            if anything_moves and not mask.any():
                self._frozen.append(name)
            elif not mask.all():
                self._masks[name] = mask.astype("u1")

    def model_lines(self) -> Iterator[str]:
        """Yield the lines that make the model, load its weights, and freeze any of them."""
        yield "model = Network()"
        yield LOAD_WEIGHTS
        yield "model.to(device)"
        if self.architecture.is_recurrent:
            yield "# " + tr("PyTorch gives a recurrent layer a second bias, which stays at 0 here.")
        yield from (f"model.{name}.requires_grad_(False)" for name in self._frozen)
        if self._masks:
            yield "# " + tr("0 marks a weight that is frozen or cut.")
            yield arrays_source("LEARNS", self._masks)
            yield (
                "masks = {model.get_parameter(k): torch.tensor(v, device=device) "
                "for k, v in LEARNS.items()}"
            )

    # The loss

    def loss_lines(self) -> Iterator[str]:
        """Yield the functions `losses`, for each example of a batch, and `mean_loss`."""
        yield from self._losses_function()
        yield "\n"
        about = tr("Over these rows, with no dropout.")
        yield f'@torch.no_grad()\ndef mean_loss(all_rows):\n    """{about}"""\n    model.eval()'
        losses = self._losses_call("x[rows]")
        yield f"    each = torch.cat([{losses} for rows in all_rows.split(512)])"
        if self.architecture.counts_positions:
            yield (
                "    return ((each * scored[all_rows].sum(1)).sum() / "
                "scored[all_rows].sum()).item()"
            )
        else:
            yield "    return each.mean().item()"

    def _losses_function(self) -> Iterator[str]:
        architecture = self.architecture
        by_position = architecture.answers_each_position
        parameters = "z, y, scored" if by_position else "z, y"
        about = tr("Each example's loss, from the last layer's sums.")
        yield f'def losses({parameters}):\n    """{about}"""'
        if any(head.loss in ("squared", "perceptron") for head in architecture.heads):
            yield f"    outputs = {outputs_source(architecture, architecture.depth - 1)}"
        loss = " + ".join(map(self._head_loss, architecture.heads))
        if architecture.heads[0].loss == "perceptron":
            by_target = architecture.conventions.perceptron_update == "target"
            error = "y * (outputs != y)" if by_target else "(y - outputs)"
            yield "    # " + tr(
                "A step has no slope. This adds nothing, but gives the perceptron's rule one."
            )
            yield f"    rule = -({error}.detach() * z).sum(-1)"
            loss += " + (rule - rule.detach())"
        if by_position:
            yield f"    each = {loss}"
            yield "    return (each * scored).sum(1) / scored.sum(1).clamp(min=1)"
        else:
            yield f"    return {loss}"

    def _head_loss(self, head: OutputHead) -> str:
        """Return the expression for one head's loss."""
        units = ""
        if len(self.architecture.heads) > 1:
            units = f"[..., {head.first}:{head.first + head.units}]"
        z = f"z{units}"
        y = f"y{units}"
        if head.loss == "binary_log":
            return f'F.binary_cross_entropy_with_logits({z}, {y}, reduction="none").sum(-1)'
        if head.loss == "categorical_log":
            if self.architecture.answers_each_position:
                # PyTorch wants the classes on the second axis.
                z += ".transpose(1, 2)"
                if not has_class_numbers(self.compiled):
                    y += ".transpose(1, 2)"
            return f'F.cross_entropy({z}, {y}, reduction="none")'
        if has_class_numbers(self.compiled):
            y = f"F.one_hot(y, {head.units})"
        guess = z if head.loss == "adaline" else f"outputs{units}"
        squares = f"(({y} - {guess}) ** 2).sum(-1)"
        return f"{squares} / 2" if self.architecture.conventions.half else squares

    def _losses_call(self, inputs: str) -> str:
        """Return the call of `losses` for the batch `rows`, given the expression for its inputs."""
        if self.module.takes_lengths:
            inputs += ", lengths[rows]"
        targets = "y[rows], scored[rows]" if self.architecture.answers_each_position else "y[rows]"
        return f"losses(model({inputs}), {targets})"

    # The optimizer

    def optimizer_lines(self) -> Iterator[str]:
        """Yield the settings and the optimizer, and any functions `schedule` and `altered`."""
        training = self.training
        epsilon = epsilon_of(training)
        optimizers = {
            "sgd": "torch.optim.SGD(learned, lr=RATE)",
            "momentum": f"torch.optim.SGD(learned, lr=RATE, momentum={training.momentum!r})",
            "rmsprop": f"RMSProp(learned, lr=RATE, decay={training.decay!r}, eps={epsilon!r})",
            "adam": f"torch.optim.Adam(learned, lr=RATE, eps={epsilon!r})",
        }
        if training.optimizer == "rmsprop":
            about = tr("PyTorch's own has ε outside the root; neurosim has it inside.")
            yield _RMSPROP.format(about=about)
        yield f"EPOCHS, BATCH, RATE = {training.epochs}, {self.compiled.batch}, {training.rate!r}"
        yield "learned = [weight for weight in model.parameters() if weight.requires_grad]"
        yield f"optimizer = {optimizers[training.optimizer]}"
        if training.l1 or training.l2:
            yield "# " + tr("The penalties spare the biases.")
            yield (
                "penalised = [w for k, w in model.named_parameters() "
                'if "weight" in k and w.requires_grad]'
            )
        if training.has_schedule:
            yield from self._schedule_function()
        if self.compiled.augment is not None:
            yield f'\n\ndef altered(x):\n    """{tr("A batch, changed a little at random.")}"""'
            yield from (f"    {line}" for line in script_parts(self.compiled).augmenting_lines())
            yield "    return x"

    def _schedule_function(self) -> Iterator[str]:
        warm_up = self.training.warm_up
        cool_down = self.training.cool_down
        about = tr("The share of the rate, after so many epochs.")
        yield f'\n\ndef schedule(epochs):\n    """{about}"""'
        if warm_up:
            yield f"    if epochs < {warm_up!r}:"
            yield f"        return epochs / {warm_up!r}"
        if cool_down:
            yield f"    return 1 - 0.9 * min((epochs - {warm_up!r}) / {cool_down!r}, 1)"
        else:
            yield "    return 1"

    # The loop

    def loop_lines(self) -> Iterator[str]:
        """Yield the loop over the epochs, with any rules that end it early."""
        training = self.training
        is_perceptron = training.rule == "perceptron"
        stops_early = training.patience and self.compiled.examples.counts[VALIDATION]
        if stops_early:
            yield "best = mean_loss(validation), 0, copy.deepcopy(model.state_dict())"
        yield "for epoch in range(1, EPOCHS + 1):"
        yield "    model.train()"
        order = "training[torch.randperm(count)]" if training.shuffle else "training"
        if is_perceptron:
            yield f"    batches, mistakes = {order}.split(BATCH), 0"
        else:
            yield f"    batches = {order}.split(BATCH)"
        if training.has_schedule:
            yield "    for number, rows in enumerate(batches, 1):"
        else:
            yield "    for rows in batches:"
        yield from (f"        {line}" for line in self._batch_lines())
        yield "    if epoch % max(EPOCHS // 10, 1) == 0:"
        yield f"        print({tr('Epoch {n}')!r}.format(n=epoch), round(mean_loss(training), 6))"
        if is_perceptron:
            yield "    if not mistakes:"
            yield "        break"
        if stops_early:
            yield "    # " + tr("Early stopping goes back to the best epoch.")
            yield "    if (latest := mean_loss(validation)) < best[0]:"
            yield "        best = latest, epoch, copy.deepcopy(model.state_dict())"
            yield f"    elif epoch - best[1] >= {training.patience}:"
            yield "        model.load_state_dict(best[2])"
            yield "        break"

    def _batch_lines(self) -> Iterator[str]:
        """Yield the statements that learn from one batch."""
        training = self.training
        inputs = "x[rows]" if self.compiled.augment is None else "altered(x[rows])"
        # The convention for a batch is "mean" or "sum", which are also the names of the methods.
        yield f"loss = {self._losses_call(inputs)}.{self.architecture.conventions.batch}()"
        if training.rule == "perceptron":
            yield "mistakes += loss.item() > 0"
        yield "optimizer.zero_grad()"
        yield "loss.backward()"
        yield from self._gradient_lines()
        share = "schedule(epoch - 1 + number / len(batches))"
        if training.has_schedule and training.optimizer == "momentum":
            yield "# " + tr("The velocity keeps the rate that each gradient came with.")
            yield "for weight in learned:"
            yield f"    weight.grad *= {share}"
        elif training.has_schedule:
            yield f'optimizer.param_groups[0]["lr"] = RATE * {share}'
        yield "optimizer.step()"

    def _gradient_lines(self) -> Iterator[str]:
        """Yield the statements that mask, clip and penalise the gradients."""
        training = self.training
        penalties = []
        if training.l1:
            penalties.append(f"{training.l1!r} * weight.detach().sign()")
        if training.l2:
            penalties.append(f"{training.l2!r} * weight.detach()")
        if training.clip:
            # Weights that cannot move must not count towards the gradient's length.
            yield from self._masking_lines()
            yield f"nn.utils.clip_grad_norm_(learned, {training.clip!r})"
        if penalties:
            yield "for weight in penalised:"
            yield f"    weight.grad += {' + '.join(penalties)}"
        if penalties or not training.clip:
            yield from self._masking_lines()

    def _masking_lines(self) -> Iterator[str]:
        if self._masks:
            yield "for weight, mask in masks.items():"
            yield "    weight.grad *= mask"
