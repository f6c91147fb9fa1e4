"""The part of a training script that learns: the loss, the optimizer and the loop."""

from collections.abc import Iterator

import numpy as np

from neurosim.engine.architecture import OutputHead
from neurosim.engine.optimizers import epsilon_of
from neurosim.export.code.kinds import script_parts
from neurosim.export.code.pytorch.data import is_indexed
from neurosim.export.code.pytorch.module import LOADING, ModuleWriter, activated, tensors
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


class Learning:
    def __init__(self, module: ModuleWriter) -> None:
        self.module, self.compiled, self.architecture = module, module.compiled, module.architecture
        self.training = self.compiled.project.training
        replayer = Replayer(self.compiled, ())
        replayer.apply_change()
        self.start, movable = replayer.trainer.effective_weights, replayer.trainer.movable
        learns = module.parameters(
            np.ones(self.architecture.parameter_count) if movable is None else movable
        )
        any_learns = any(each.any() for each in learns.values())
        self._frozen = [name for name, each in learns.items() if any_learns and not each.any()]
        self._masks = {
            name: each.astype("u1")
            for name, each in learns.items()
            if not (each.all() or name in self._frozen)
        }

    def model(self) -> Iterator[str]:
        yield "model = Network()"
        yield LOADING.format(model="model")
        yield "model.to(device)"
        if self.architecture.is_recurrent:
            yield "# " + tr("PyTorch gives a recurrent layer a second bias, which stays at 0 here.")
        yield from (f"model.{name}.requires_grad_(False)" for name in self._frozen)
        if self._masks:
            yield "# " + tr("0 marks a weight that is frozen or cut.")
            yield tensors("LEARNS", self._masks)
            yield (
                "masks = "
                "{model.get_parameter(k): torch.tensor(v, device=device) for k, v in "
                "LEARNS.items()}"
            )

    def loss(self) -> Iterator[str]:
        architecture, by_position = self.architecture, self.architecture.answers_each_position
        about = tr("Each example's loss, from the last layer's sums.")
        yield f'def losses(z, y{", scored" * by_position}):\n    """{about}"""'
        if any(head.loss in ("squared", "perceptron") for head in architecture.heads):
            yield f"    outputs = {activated(architecture, architecture.depth - 1)}"
        terms = " + ".join(map(self._term, architecture.heads))
        if architecture.heads[0].loss == "perceptron":
            by_target = architecture.conventions.perceptron_update == "target"
            push = "y * (outputs != y)" if by_target else "(y - outputs)"
            yield "    # " + tr(
                "A step has no slope. This adds nothing, but gives the perceptron's rule one."
            )
            yield f"    rule = -({push}.detach() * z).sum(-1)"
            terms += " + (rule - rule.detach())"
        if by_position:
            yield f"    each = {terms}"
            terms = "(each * scored).sum(1) / scored.sum(1).clamp(min=1)"
        yield f"    return {terms}\n\n"
        about = tr("Over these rows, with no dropout.")
        yield f'@torch.no_grad()\ndef mean_loss(all_rows):\n    """{about}"""\n    model.eval()'
        yield f"    each = torch.cat([{self._losses('x[rows]')} for rows in all_rows.split(512)])"
        if architecture.counts_positions:
            yield (
                "    return ((each * scored[all_rows].sum(1)).sum() / "
                "scored[all_rows].sum()).item()"
            )
        else:
            yield "    return each.mean().item()"

    def optimizer(self) -> Iterator[str]:
        training, epsilon = self.training, epsilon_of(self.training)
        made = {
            "sgd": "torch.optim.SGD(learned, lr=RATE)",
            "momentum": f"torch.optim.SGD(learned, lr=RATE, momentum={training.momentum!r})",
            "rmsprop": f"RMSProp(learned, lr=RATE, decay={training.decay!r}, eps={epsilon!r})",
            "adam": f"torch.optim.Adam(learned, lr=RATE, eps={epsilon!r})",
        }
        about = tr("PyTorch's own has ε outside the root; neurosim has it inside.")
        start = _RMSPROP.format(about=about) * (training.optimizer == "rmsprop")
        yield (
            f"{start}EPOCHS, BATCH, RATE = {training.epochs}, {self.compiled.batch}, "
            f"{training.rate!r}"
        )
        yield "learned = [weight for weight in model.parameters() if weight.requires_grad]"
        yield f"optimizer = {made[training.optimizer]}"
        if training.l1 or training.l2:
            yield "# " + tr("The penalties spare the biases.")
            yield (
                'penalised = [w for k, w in model.named_parameters() if "weight" in k and '
                "w.requires_grad]"
            )
        if training.has_schedule:
            yield (
                "\n\ndef schedule(epochs):\n    "
                f'"""{tr("The share of the rate, after so many epochs.")}"""'
            )
            if training.warm_up:
                yield (
                    f"    if epochs < {training.warm_up!r}:\n        return epochs / "
                    f"{training.warm_up!r}"
                )
            cooled = f"(epochs - {training.warm_up!r}) / {training.cool_down!r}"
            yield f"    return 1 - 0.9 * min({cooled}, 1)" if training.cool_down else "    return 1"
        if self._is_augmented:
            yield f'\n\ndef altered(x):\n    """{tr("A batch, changed a little at random.")}"""'
            yield from (f"    {line}" for line in script_parts(self.compiled).augmenting_lines())
            yield "    return x"

    def loop(self) -> Iterator[str]:
        training, is_perceptron = self.training, self.training.rule == "perceptron"
        waits = training.patience and self.compiled.examples.counts[1]
        if waits:
            yield "best = mean_loss(validation), 0, copy.deepcopy(model.state_dict())"
        yield "for epoch in range(1, EPOCHS + 1):\n    model.train()"
        order = "training[torch.randperm(count)]" if training.shuffle else "training"
        yield (
            f"    batches{', mistakes' * is_perceptron} = "
            f"{order}.split(BATCH){', 0' * is_perceptron}"
        )
        each = (
            "number, rows in enumerate(batches, 1)" if training.has_schedule else "rows in batches"
        )
        yield f"    for {each}:"
        yield from (f"        {line}" for line in self._update())
        yield "    if epoch % max(EPOCHS // 10, 1) == 0:"
        yield f"        print({tr('Epoch {n}')!r}.format(n=epoch), round(mean_loss(training), 6))"
        if is_perceptron:
            yield "    if not mistakes:\n        break"
        if waits:
            yield "    # " + tr("Early stopping goes back to the best epoch.")
            yield "    if (latest := mean_loss(validation)) < best[0]:"
            yield "        best = latest, epoch, copy.deepcopy(model.state_dict())"
            yield f"    elif epoch - best[1] >= {training.patience}:"
            yield "        model.load_state_dict(best[2])\n        break"

    @property
    def _is_augmented(self) -> bool:
        return self.compiled.augment is not None

    def _update(self) -> Iterator[str]:
        training, losses = (
            self.training,
            self._losses("altered(x[rows])" if self._is_augmented else "x[rows]"),
        )
        yield f"loss = {losses}.{self.architecture.conventions.batch}()"
        yield from ["mistakes += loss.item() > 0"] * (training.rule == "perceptron")
        yield from ("optimizer.zero_grad()", "loss.backward()")
        masking = ["for weight, mask in masks.items():", "    weight.grad *= mask"] * bool(
            self._masks
        )
        penalties = [f"{training.l1!r} * weight.detach().sign()"] * bool(training.l1)
        penalties += [f"{training.l2!r} * weight.detach()"] * bool(training.l2)
        if training.clip:
            yield from masking
            yield f"nn.utils.clip_grad_norm_(learned, {training.clip!r})"
        if penalties:
            yield from ("for weight in penalised:", f"    weight.grad += {' + '.join(penalties)}")
        yield from masking * bool(penalties or not training.clip)
        share = "schedule(epoch - 1 + number / len(batches))"
        if training.has_schedule and training.optimizer == "momentum":
            yield "# " + tr("The velocity keeps the rate that each gradient came with.")
            yield from ("for weight in learned:", f"    weight.grad *= {share}")
        elif training.has_schedule:
            yield f'optimizer.param_groups[0]["lr"] = RATE * {share}'
        yield "optimizer.step()"

    def _losses(self, inputs: str) -> str:
        lengths, scored = self.module.takes_lengths, self.architecture.answers_each_position
        return (
            f"losses(model({inputs}{', lengths[rows]' * lengths}), "
            f"y[rows]{', scored[rows]' * scored})"
        )

    def _term(self, head: OutputHead) -> str:
        own = f"[..., {head.first}:{head.first + head.units}]" * (len(self.architecture.heads) > 1)
        z, y = f"z{own}", f"y{own}"
        if head.loss == "binary_log":
            return f'F.binary_cross_entropy_with_logits({z}, {y}, reduction="none").sum(-1)'
        if head.loss == "categorical_log":
            # PyTorch wants the classes second.
            turn = ".transpose(1, 2)" * self.architecture.answers_each_position
            return (
                f"F.cross_entropy({z}{turn}, {y}{turn * (not is_indexed(self.compiled))}, "
                'reduction="none")'
            )
        y = f"F.one_hot(y, {head.units})" if is_indexed(self.compiled) else y
        guess = z if head.loss == "adaline" else f"outputs{own}"
        return f"(({y} - {guess}) ** 2).sum(-1)" + " / 2" * self.architecture.conventions.half
