"""The runs that the user can compare, and the commands that rename, remove and resume them."""

from neurosim.lab.runs.open_project import OpenProject
from neurosim.lab.runs.run import Run
from neurosim.lab.runs.run_record import RunId, RunRecord, id_of
from neurosim.teaching.run_description import comparing
from neurosim.ui.state.session import Session


def kept_records(session: Session) -> list[RunRecord]:
    """Return a record of each kept run, oldest first."""
    return [session.snapshot.record_of(run) for run in session.open_project.kept]


def named_records(session: Session) -> dict[RunRecord, str]:
    """Return the kept runs and then the live one, if it has an epoch, with the names to show."""
    names = comparing.named_runs(session.open_project)
    return {session.snapshot.record_of(run): name for run, name in names.items()}


def differences(session: Session, records: list[RunRecord]) -> list[tuple[str, list[str]]]:
    """Return a title and a text for each run, for each setting in which these runs differ."""
    runs = _runs_by_id(session)
    return comparing.differences([runs[record.id] for record in records])


def is_kept(session: Session, run_id: RunId) -> bool:
    return any(id_of(run) is run_id for run in session.open_project.kept)


def rename(session: Session, run_id: RunId, name: str) -> None:
    """Name a run, unless it has been dropped while the name was being typed."""
    if run := _runs_by_id(session).get(run_id):
        run.name = name
    session.changed.emit()


def return_to(session: Session, run_id: RunId) -> None:
    """Make a kept run the live one again, with its settings."""
    if run := _runs_by_id(session).get(run_id):
        session.alter(lambda open_project: open_project.returned_to(run), play_on=False)


def remove(session: Session, run_id: RunId) -> None:
    def without_run(open_project: OpenProject) -> OpenProject:
        others = tuple(run for run in open_project.kept if id_of(run) is not run_id)
        return open_project._replace(kept=others)

    session.alter(without_run)


def _runs_by_id(session: Session) -> dict[RunId, Run]:
    return {id_of(run): run for run in (session.open_project.run, *session.open_project.kept)}
