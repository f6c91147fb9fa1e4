"""Short notes that state a project's conventions, such as "output 1 if sum ≥ 0".

Textbooks differ on such points, so tables and worksheets print the notes beside their numbers.
"""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from neurosim.engine.activations import ACTIVATIONS
from neurosim.engine.network import threshold
from neurosim.engine.settings import Conventions
from neurosim.lab.runs.run import Run
from neurosim.language import show, show_count, tr, trn
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.schema.document import Project
from neurosim.teaching.notation.quantities import NotationFormatter


def joined(notes: Iterable[str]) -> str:
    """Return notes on one line, with semicolons, since a dot would read as a product."""
    return "; ".join(notes)


def convention_notes(project: Project, only_forward: bool = False) -> list[str]:
    """Return a note for each convention. `only_forward` leaves out those about learning."""
    compiled = CompiledProject(project)
    conventions = project.conventions
    formatter = NotationFormatter(compiled, project.notation)
    activations = compiled.architecture.activations
    notes = [] if only_forward else [f"{formatter.rate} = {show(project.training.rate, 6)}"]
    if "sign" in activations and conventions.dead_zone is not None:
        notes.append(tr("output 0 if |sum| ≤ {zone}", zone=show(conventions.dead_zone, 6)))
    elif any(ACTIVATIONS[name].is_step for name in activations):
        notes.append(tr("output 1 if sum {test}", test=firing_test(compiled)))
    if not only_forward:
        notes += _learning_notes(formatter)
    for spec in compiled.architecture.specs:
        notes += [note for note in spec.convention_notes() if note not in notes]
    if conventions.flip_kernel and compiled.architecture.has_maps:
        notes.append(tr("flipped filters"))
    if project.notation.threshold:
        notes.append("θ = −b")
    if not (project.training.train_biases or only_forward):
        notes.append(tr("frozen biases"))
    if project.data.scale:
        notes.append(tr("scaled inputs"))
    return notes


def _learning_notes(formatter: NotationFormatter) -> Iterator[str]:
    compiled = formatter.compiled
    conventions = compiled.project.conventions
    training = compiled.project.training
    losses = {head.loss for head in compiled.architecture.heads}
    if "perceptron" in losses and conventions.perceptron_update == "target":
        yield f"Δ{formatter.weight} = {formatter.rate}·{formatter.target}·x"
    if losses & {"squared", "adaline"}:
        guess = tr("sum") if "adaline" in losses else formatter.output
        yield f"{formatter.loss} = {'½' if conventions.half else ''}({formatter.target} − {guess})²"
    if not compiled.is_perceptron_or_adaline:
        yield f"δ = {'−' if formatter.delta_sign < 0 else ''}∂{formatter.loss}/∂{tr('sum')}"
    if compiled.batch > 1:
        yield tr("mean over the batch") if conventions.batch == "mean" else tr("sum over the batch")
    if compiled.architecture.answers_each_position:
        yield tr("mean over the positions")
    if training.clip:
        yield tr("gradient clipped at {limit}", limit=show(training.clip, 6))
    if training.has_schedule:
        yield tr("the rate follows a schedule")


def firing_test(compiled: CompiledProject) -> str:
    """Return the test that makes the output fire, such as "≥ 0", or "> 0.5" for an ADALINE."""
    architecture = compiled.architecture
    return threshold_test(architecture.conventions, threshold(architecture.heads[0]))


def threshold_test(conventions: Conventions, threshold: float) -> str:
    """Return the test of a sum against a threshold, such as "≥ 0"."""
    sign = "≥" if conventions.step_at_zero else ">"
    return f"{sign} {show(threshold)}"


def conventions_of(run: Run, formatter: NotationFormatter, step: int) -> list[str]:
    """Return the notes for the run's start, then one for each mid-run change before this step."""
    compiled = run.compiled
    project = replace(compiled.project, notation=formatter.notation)
    starting_notes = convention_notes(project)
    latest = starting_notes
    change_notes = []
    for change in run.changes:
        if change.updates_done and change.updates_done >= compiled.updates_at(step):
            break
        previous = latest
        latest = convention_notes(replace(project, training=change.training))
        if not change.updates_done:
            # A change before the first update is simply part of the start.
            starting_notes = latest
            continue
        differences = [note for note in latest if note not in previous]
        if change.weights:
            differences.append(tr("weights typed in"))
        epoch, seen = divmod(compiled.step_at(change.updates_done), compiled.training_count)
        change_notes.append(
            tr(
                "from epoch {epoch}, step {step}: {what}",
                epoch=show_count(epoch + 1),
                step=seen + 1,
                what=", ".join(differences) or tr("other settings"),
            )
        )
    return starting_notes + change_notes


def rounding_rule(answers: Iterable[float], digits: int) -> list[str]:
    """Return a note on how many decimals to give, or none if no answer has more than three."""
    if all(round(value, 3) == round(value, 9) for value in answers):
        return []
    return [trn("give {n} decimal", "give {n} decimals", digits)]
