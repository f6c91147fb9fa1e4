"""The job of a table that is no series: its target, its inputs, and the columns left out.

`columns.roles` has the usual rule. This module adds the case of a table with sentences, such as
reviews with their stars, where the words are the inputs and the target may stand anywhere.
"""

from collections.abc import Mapping

import numpy as np

from neurosim.data.choices import Ambiguous, ImportAnswer, ImportQuestion, Role
from neurosim.data.importing.columns import roles
from neurosim.data.importing.columns.column_reader import ColumnSummary
from neurosim.data.importing.columns.survey import ColumnSurvey
from neurosim.data.sentences.detecting import mean_words
from neurosim.language import InputError, tr

# With no other input, cells of more words than this are read as words, even if they are names.
_FEWEST_WORDS = 1.3


def assigned_columns(survey: ColumnSurvey) -> list[ColumnSummary]:
    """Give each column its role, and the kind that it has in that role."""
    sentences = list(survey.sentences)
    stated: dict[int, Role] = {**dict.fromkeys(sentences, "input"), **survey.stated_roles}
    if sentences and "target" not in stated.values():
        stated |= dict.fromkeys(_target_of_sentences(survey, stated), "target")
    assigned = roles.assign_roles(survey.names, stated, survey.unusable, survey.identifiers)

    # If nothing else is left to learn from, short phrases such as titles are read as words.
    inputs = {index for index, role in enumerate(assigned) if role == "input"}
    phrases = [index for index in sorted(survey.unusable) if _holds_phrases(survey, index)]
    spare = [index for index in survey.identifiers if index not in stated]
    if not sentences and inputs <= {*phrases, *spare}:
        sentences += phrases
        stated |= dict.fromkeys(phrases, "input")
        assigned = roles.assign_roles(survey.names, stated, survey.unusable, survey.identifiers)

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


def _holds_phrases(survey: ColumnSurvey, index: int) -> bool:
    """Say whether a column is free text of several words a cell, and may be an input."""
    is_free_text = (
        survey.stated_roles.get(index, "input") == "input" and survey.columns[index].kind == "text"
    )
    return is_free_text and mean_words(survey.values[index].words) > _FEWEST_WORDS


def _target_of_sentences(survey: ColumnSurvey, stated: Mapping[int, Role]) -> list[int]:
    """Return a list of the one column to predict from the sentences, or [] if none is left.

    Raise Ambiguous if several columns are likely.
    """
    candidates = [
        index
        for index in range(len(survey.names))
        if index not in stated
        and survey.is_informative(index)
        and not _measures_sentences(survey, index)
    ]
    classes = [index for index in candidates if survey.holds_classes(index)]
    named = [index for index in candidates if roles.named_as_label(survey.names[index])]
    if named:
        return ([index for index in named if index in classes] or named)[-1:]
    # People put the class last or, before the sentences, first.
    has_class_first = (
        len(candidates) > 1 and candidates[0] in classes and candidates[0] < survey.sentences[0]
    )
    if not classes or (candidates[-1] in classes and not has_class_first):
        return candidates[-1:]
    text = tr("Which column should the network predict from the sentences?")
    names = [survey.names[index] for index in candidates]
    raise Ambiguous(
        [ImportQuestion(text, [ImportAnswer(name, "--target", name) for name in names])]
    )


def _measures_sentences(survey: ColumnSurvey, index: int) -> bool:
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
