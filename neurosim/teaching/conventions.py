"""The conventions in force, in a few words each, so that no number rests on a hidden one."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from neurosim.engine.activations import ACTIVATIONS
from neurosim.engine.layers import Plan
from neurosim.engine.layers.attention import AttentionPlan
from neurosim.engine.network import threshold
from neurosim.lab.run import Run
from neurosim.language import show, show_count, tr, trn
from neurosim.project.document import Project
from neurosim.project.problem import Problem
from neurosim.teaching.quantities import Book


def joined(notes: Iterable[str]) -> str:
    """A dot between them would read as a product."""
    return "; ".join(notes)


def in_force(project: Project, only_forward: bool = False) -> list[str]:
    """`only_forward` leaves out those of learning."""
    problem, conventions = Problem(project), project.conventions
    book = Book(problem, project.notation)
    activations = problem.shape.activations
    notes = [] if only_forward else [f"{book.rate} = {show(project.training.rate, 6)}"]
    if "sign" in activations and conventions.dead_zone is not None:
        notes.append(tr("output 0 if |sum| ≤ {zone}", zone=show(conventions.dead_zone, 6)))
    elif any(ACTIVATIONS[name].jump for name in activations):
        notes.append(tr("output 1 if sum {test}", test=firing_test(problem)))
    notes += [] if only_forward else _of_learning(book)
    for plan in problem.shape.plans:
        notes += [k for k in _of_attention(plan) if k not in notes]
    if conventions.flip_kernel and problem.shape.has_maps:
        notes.append(tr("flipped filters"))
    if project.notation.threshold:
        notes.append("θ = −b")
    if not (project.training.train_biases or only_forward):
        notes.append(tr("frozen biases"))
    if project.data.scale:
        notes.append(tr("scaled inputs"))
    return notes


def _of_learning(book: Book) -> Iterator[str]:
    problem = book.problem
    conventions, training = problem.project.conventions, problem.project.training
    losses = {head.loss for head in problem.shape.heads}
    if "perceptron" in losses and conventions.perceptron_update == "target":
        yield f"Δ{book.weight} = {book.rate}·{book.target}·x"
    if losses & {"squared", "adaline"}:
        guess = tr("sum") if "adaline" in losses else book.output
        yield f"{book.loss} = {'½' if conventions.half else ''}({book.target} − {guess})²"
    if not problem.has_step_rule:
        yield f"δ = {'−' if book.delta_sign < 0 else ''}∂{book.loss}/∂{tr('sum')}"
    if problem.batch > 1:
        yield tr("mean over the batch") if conventions.batch == "mean" else tr("sum over the batch")
    if problem.shape.answers_each_position:
        yield tr("mean over the positions")
    if training.clip:
        yield tr("gradient clipped at {limit}", limit=show(training.clip, 6))
    if training.has_schedule:
        yield tr("the rate follows a schedule")


def _of_attention(plan: Plan) -> Iterator[str]:
    if isinstance(plan, AttentionPlan):
        yield (
            tr("scores divided by √{n}", n=plan.head_width)
            if plan.scaled
            else tr("unscaled scores")
        )
        if plan.causal:
            yield tr("no position looks ahead")


def firing_test(problem: Problem) -> str:
    """Such as "≥ 0", or "> 0.5" for an ADALINE."""
    sign = "≥" if problem.shape.conventions.step_at_zero else ">"
    return f"{sign} {show(threshold(problem.shape.heads[0]))}"


def conventions_of(run: Run, book: Book, step: int) -> list[str]:
    """The conventions at the start, then what was changed in mid-run before this step."""
    problem = run.problem
    project = replace(problem.project, notation=book.notation)
    notes = latest = in_force(project)
    for change in run.changes:
        if change.update and change.update >= problem.updates_at(step):
            break
        before, latest = latest, in_force(replace(project, training=change.training))
        if not change.update:
            notes = latest
            continue
        epoch, seen = divmod(problem.step_at(change.update), problem.count)
        news = [note for note in latest if note not in before]
        news += [tr("weights typed in")] if change.weights else []
        what = ", ".join(news) or tr("other settings")
        place = {"epoch": show_count(epoch + 1), "step": seen + 1}
        notes = [*notes, tr("from epoch {epoch}, step {step}: {what}", what=what, **place)]
    return notes


def rounding_rule(answers: Iterable[float], digits: int) -> list[str]:
    """Nothing, if every answer is short."""
    is_short = all(round(value, 3) == round(value, 9) for value in answers)
    return [] if is_short else [trn("give {n} decimal", "give {n} decimals", digits)]
