"""The job of a table that is no series: its target, its inputs, and the columns left out."""

from collections.abc import Mapping

import numpy as np

from neurosim.data.choices import Ambiguous, ImportAnswer, ImportQuestion, Role
from neurosim.data.importing.columns import roles
from neurosim.data.importing.columns.column_reader import ColumnSummary
from neurosim.data.importing.columns.survey import Survey
from neurosim.data.sentences.detecting import mean_words
from neurosim.language import InputError, tr

# With no other input, cells of more words than this are read as words, even if they are names.
_FEWEST_WORDS = 1.3


def assigned_columns(survey: Survey) -> list[ColumnSummary]:
    """Give each column its role, and the kind that it has in that role."""
    sentences = list(survey.sentences)
    given: dict[int, Role] = {**dict.fromkeys(sentences, "input"), **survey.given}
    if sentences and "target" not in given.values():
        given |= dict.fromkeys(_target_of_sentences(survey, given), "target")
    assigned = roles.assign(survey.names, given, survey.idle, survey.identifiers)

    inputs = {index for index, role in enumerate(assigned) if role == "input"}
    phrases = [index for index in sorted(survey.idle) if _holds_phrases(survey, index)]
    spare = [index for index in survey.identifiers if index not in given]
    if not sentences and inputs <= {*phrases, *spare}:
        sentences += phrases
        given |= dict.fromkeys(phrases, "input")
        assigned = roles.assign(survey.names, given, survey.idle, survey.identifiers)

    columns = []
    for index, (column, role) in enumerate(zip(survey.columns, assigned, strict=True)):
        kind = column.kind
        if role != "ignored" and column.missing == survey.row_count:
            raise InputError(tr("Column “{column}” is empty.", column=column.name))
        if role == "input" and index in sentences:
            kind = "words"
        elif (role != "ignored" and kind in ("text", "words")) or (
            role == "target" and survey.holds_classes(index)
        ):
            kind = "category"
        columns.append(column._replace(kind=kind, role=role))
    return columns


def _holds_phrases(survey: Survey, index: int) -> bool:
    is_free = survey.given.get(index, "input") == "input" and survey.columns[index].kind == "text"
    return is_free and mean_words(survey.values[index].words) > _FEWEST_WORDS


def _target_of_sentences(survey: Survey, given: Mapping[int, Role]) -> list[int]:
    """Find the column that holds the sentences' class. With none, the usual rule chooses."""
    free = [
        index
        for index in range(len(survey.names))
        if index not in given and survey.is_informative(index)
        if not _measures_sentences(survey, index)
    ]
    classes = [index for index in free if survey.holds_classes(index)]
    named = [index for index in free if roles.named_as_label(survey.names[index])]
    if named:
        return ([index for index in named if index in classes] or named)[-1:]
    # People put the class last or, before the sentences, first.
    has_class_first = len(free) > 1 and free[0] in classes and free[0] < survey.sentences[0]
    if not classes or (free[-1] in classes and not has_class_first):
        return free[-1:]
    text = tr("Which column should the network predict from the sentences?")
    names = [survey.names[index] for index in free]
    raise Ambiguous(
        [ImportQuestion(text, [ImportAnswer(name, "--target", name) for name in names])]
    )


def _measures_sentences(survey: Survey, index: int) -> bool:
    """Say whether a column only gives the sentences' length, in letters or in words."""
    if not survey.is_number(index):
        return False
    cells = np.nan_to_num(survey.cells(index)[:2000])
    for column in survey.sentences:
        texts = survey.texts(column, slice(2000))
        for lengths in ([len(text) for text in texts], [len(text.split()) for text in texts]):
            if (abs(cells - lengths) <= 0.1 * np.array(lengths)).mean() > 0.8:
                return True
    return False
