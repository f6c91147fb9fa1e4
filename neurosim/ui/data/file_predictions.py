"""Predicting every row of a data file, and saving the answers in another."""

import os
from functools import partial

from PySide6.QtWidgets import QWidget

from neurosim.data.importing import SUFFIXES, ImportChoices, NewExamples, load, match_examples
from neurosim.lab.evaluation.predictions import answered_rows, remarks, unanswerable
from neurosim.language import tr, trn
from neurosim.ui.data.dialogs.questions import read_with_questions
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import dialogs, waiting


def predict_file(parent: QWidget, session: Session) -> None:
    """Ask for a file of new examples, and save it with the network's answers."""
    from neurosim.export.spreadsheets.plain_tables import write_table

    session.playback.pause()
    compiled = session.snapshot.compiled
    weights = session.snapshot.weights
    data = session.project.data
    path = dialogs.file_to_open(parent, tr("Examples to predict"), {tr("Data"): SUFFIXES})
    if not path:
        return
    name = os.path.splitext(os.path.basename(path))[0]

    def read() -> NewExamples:
        source = waiting.wait_for(parent, tr("Opening “{name}”…", name=name), partial(load, path))
        examples, _ = read_with_questions(
            parent,
            name,
            source,
            lambda choices, _: match_examples(source, data, choices),
            ImportChoices(),
        )
        return examples

    def write(examples: NewExamples, out_path: str, progress: waiting.Progress) -> None:
        rows = answered_rows(compiled, weights, examples, progress)
        header = [str(title) for title in next(rows)]
        write_table(out_path, header, rows)

    def report(examples: NewExamples) -> None:
        cells = examples.rows.values
        count = len(cells) - len(unanswerable(compiled, cells, examples.unknown))
        done = trn("{n} prediction was saved.", "{n} predictions were saved.", count)
        session.say(" ".join([done, *remarks(compiled, cells, examples.unknown), *examples.notes]))

    def predict() -> None:
        examples = read()
        suggested = tr("{name} predicted", name=name)
        formats = {"Excel": [".xlsx"], "CSV": [".csv"]}
        if out_path := dialogs.file_to_save(parent, tr("Save the predictions"), suggested, formats):
            text = tr("Saving “{name}”…", name=os.path.basename(out_path))
            waiting.wait_for(parent, text, partial(write, examples, out_path))
            report(examples)

    dialogs.run_showing_errors(parent, predict)
