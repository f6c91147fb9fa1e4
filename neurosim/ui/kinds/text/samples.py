"""What a network wrote at several moments of its training, as HTML."""

from collections.abc import Iterable
from html import escape
from itertools import groupby

from neurosim.lab.inspection.text_samples import Sample
from neurosim.language import show, tr
from neurosim.ui.widgets import theme


def samples_html(samples: Iterable[Sample], needs_key: bool) -> str:
    """Return a table of the samples, with the latest first and in bold.

    Passages copied from the training text are marked. A key explains the mark if there is such a
    passage, or if `needs_key` says that the mark is used elsewhere.
    """
    rows = []
    for age, sample in enumerate(reversed(list(samples))):
        text = _sample_html(sample)
        if age == 0:
            text = f"<b>{text}</b>"
        epoch = escape(tr("epoch {n}", n=show(sample.epochs, 1))).replace(" ", "&nbsp;")
        rows.append(f'<tr><td class="faint">{epoch}&nbsp;</td><td>{text}</td></tr>')
        needs_key = needs_key or any(sample.copied)
    key = f"{_marked('abc')} {escape(tr('copied from the training text'))}" if needs_key else ""
    title = escape(tr("What it wrote as it learned"))
    return (
        f'<div class="faint"><b>{title}</b></div>'
        f'<table cellspacing="0" style="font-size:{theme.px(12)}px">{"".join(rows)}</table>'
        f'<div class="faint">{key}</div>'
    )


def _sample_html(sample: Sample) -> str:
    """Return a sample on one line, with its copied passages marked."""
    passages = []
    tokens = zip(sample.pieces, sample.copied, strict=True)
    for is_copied, group in groupby(tokens, key=lambda token: token[1]):
        passage = escape("".join(piece for piece, _ in group))
        passages.append(_marked(passage) if is_copied else passage)
    return "".join(passages).strip().replace("\n", " · ")


def _marked(html: str) -> str:
    # Qt reads #AARRGGBB, so this makes the colour translucent.
    shade = theme.class_colour(0).replace("#", "#48")
    return f'<u style="background:{shade}">{html}</u>'
