"""The parts of an exported script that read words, sequences and series, and that write text."""

from collections.abc import Iterator

import numpy as np

from neurosim.data import series, text, words
from neurosim.lab.writer import read_by
from neurosim.language import tr
from neurosim.project.problem import Problem

_WORDS = r"""

def cell(row, name):
    cells = [value for key, value in row.items() if plain(str(key)) == plain(name)]
    if not cells:
        raise ValueError({absent!r}.format(column=name))
    found = row.get(name, cells[0])
    return "" if found is None or found != found else str(found)


def tidy(text):
    return re.sub({apostrophes!r}, "'", unicodedata.normalize("NFC", text).lower())"""

_TERMS = r'''

def terms(row):
    """{about}"""
    for name in SENTENCES:
        words = [word for word in re.findall(WORD, tidy(cell(row, name))) if word not in LEFT_OUT]
        yield from words
        if PAIRS:
            yield from map(" ".join, zip(words, words[1:]))'''

_TOKENS = r"""    tokens = [token for name in COLUMNS if (token := cell(row, name))]
    for token in set(tokens) - PLACES.keys():
        raise Unknown({unknown!r}.format(text=token))
    return np.array([PLACES[token] for token in tokens] or [0])"""

_FORECAST = r'''

def predict(values):
    """{predict}"""
    x = np.array(values[-{past}:], dtype=float)
    start = {start}
    x = (x - start - MEAN) / SPREAD
    sums, outputs = network({given})
    return float(outputs[0]) * {spread!r} + {mean!r} + float(start)


def forecast(values, count):
    """{forecast}"""
    values = list(values)
    for _ in range(count):
        values.append(predict(values))
    return values[-count:]'''

_SERIES_MAIN = r"""

if __name__ == "__main__":
    sys.stdout.reconfigure(encoding="utf-8")
    try:
        rows, known, answers = read(sys.argv[1]) if sys.argv[1:] else EXAMPLES, [], []
        mark = decimal_mark(rows)
        for row in rows:
            guess = predict(known) if len(known) >= {past} else None
            answers.append([guess])
            (given,) = values(row, mark).values()
            known += [given] if given == given else [guess] if guess is not None else []
    except (OSError, ValueError, csv.Error) as error:
        sys.exit(str(error))
    csv.writer(sys.stdout, lineterminator="\n").writerows([[*FILL], *answers])"""

_WRITE = r'''

def write(start="", length=200, temperature=0.8, seed=0):
    """{about}"""
    tokens = {split}
    for token in set(tokens) - PLACES.keys():
        raise Unknown({unknown!r}.format(text=token))
    random = np.random.default_rng(seed)
    for _ in range(length):
        seen = ({first})[-{length}:]{item}
        sums, _ = network({given})
        sums = np.array(sums{last}, dtype=float){hide}
        shares = np.exp((sums - sums.max()) / max(temperature, 1e-9))
        tokens.append(TOKENS[random.choice(len(sums), p=shares / shares.sum())])
    return {joined}'''

_WRITE_MAIN = r"""

if __name__ == "__main__":
    sys.stdout.reconfigure(encoding="utf-8")
    try:
        print(write(" ".join(sys.argv[1:])))
    except Unknown as error:
        sys.exit(str(error))"""


def constants(problem: Problem) -> Iterator[str]:
    data, encoder = problem.project.data, problem.encoder
    if vocabulary := encoder.vocabulary:
        yield f"SENTENCES = {[*data.sentences]!r}\nWORD = {words.WORD!r}"
        yield f"LEFT_OUT = {sorted(vocabulary.left_out)!r}\nPAIRS = {vocabulary.has_pairs}"
    elif data.sequence and not data.series:
        yield f"COLUMNS = {[*data.inputs]!r}"
    if tokens := encoder.tokens or (vocabulary and vocabulary.words):
        yield f"TOKENS = {[*tokens]!r}"
        yield "PLACES = {token: place for place, token in enumerate(TOKENS)}"


def functions(problem: Problem) -> Iterator[str]:
    data = problem.project.data
    if data.sentences or (data.sequence and not data.series):
        absent = tr("The column “{column}” is absent.")
        yield _WORDS.format(absent=absent, apostrophes=words.APOSTROPHES)
    if data.sentences:
        yield _TERMS.format(
            about=tr("The words of an example's sentences, and perhaps their pairs.")
        )


def sequence_lines(problem: Problem) -> Iterator[str]:
    """The body of `inputs`, which gives a row for each position. It leaves the padding out."""
    data, length = problem.project.data, problem.shape.length
    if data.sentences:
        yield f"    return np.array([PLACES.get(word, 0) for word in terms(row)][:{length}] or [0])"
    elif data.tokens:
        yield _TOKENS.format(unknown=_unknown())
    else:
        yield "    v, given = values(row, mark), [cell(row, name) for name in COLUMNS]"
        yield f"    x = np.array([v[name] for name in COLUMNS]).reshape({length}, -1)"
        yield "    last = max([k for k, text in enumerate(given) if text.strip()], default=0)"
        yield "    x = x[: last // x.shape[1] + 1]"
        scaled = f"(x - MEAN[::{length}]) / SPREAD[::{length}]"
        yield f"    return {scaled if data.scale else 'x'}"


def count_lines() -> Iterator[str]:
    yield "    known = [PLACES[term] for term in terms(row) if term in PLACES]"
    yield "    return np.concatenate([x, np.bincount(known, minlength=len(TOKENS))])"


def forecasting(problem: Problem, torch: bool) -> Iterator[str]:
    data, target = problem.project.data, problem.targets[0]
    assert data.series
    if not data.scale:
        yield "MEAN, SPREAD = 0, 1"
    x = "x[:, None]" if data.sequence else "x"
    yield _FORECAST.format(
        predict=tr("The next value of the series, from a list of those before it."),
        forecast=tr("So many more values, each predicted from the ones before it."),
        past=data.series.past,
        start="x[-1]" if data.series.relative else 0,
        given=f"torch.tensor({x})" if torch else x,
        spread=float(target.spread),
        mean=float(target.mean),
    )


def series_main(problem: Problem) -> str:
    assert problem.project.data.series
    return _SERIES_MAIN.format(past=problem.project.data.series.past)


def latest_values(problem: Problem) -> list[float | None]:
    """A series' last values, and a place for the next."""
    data = problem.project.data
    assert data.series
    return [*series.filled(data.rows.values[:, series.VALUE])[-data.series.past :].tolist(), None]


def writing(problem: Problem, torch: bool) -> str:
    own, tokens = problem.project.data.text, problem.encoder.tokens
    split = "list(tidy(start))" if own else "list(start)"
    joined = '"".join(tokens)'
    if read_by(problem) == "words":
        split = f"re.findall({text.PIECE!r}, tidy(start))" if own else "start.split()"
        touches = f"re.fullmatch({text.CLINGS!r}, b) or re.fullmatch({text.LEADS!r}, a)"
        joined = f'"".join(b if {touches} else " " + b for a, b in zip(["\\n", *tokens], tokens))'
    numbers, indent = "[PLACES[token] for token in tokens]", "\n        "
    item = "seen = seen[max([k for k, n in enumerate(seen) if n == 0], default=0) :]"
    is_hidden = own and words.UNKNOWN in tokens
    return _WRITE.format(
        about=tr("Go on from a start. At the temperature 0, each token is the likeliest."),
        split=split,
        unknown=_unknown(),
        first=f"[0] + {numbers}" if own else f"{numbers} or [0]",
        length=problem.shape.length,
        item=indent + item if own and own.is_list else "",
        given="torch.tensor(seen)" if torch else "np.array(seen)",
        last=("[-1]" if problem.shape.answers_each_position else "") + ".tolist()",
        hide=f"{indent}sums[PLACES[{words.UNKNOWN!r}]] = {-np.finfo('f4').max}"
        if is_hidden
        else "",
        joined=joined,
    )


def writing_main() -> str:
    return _WRITE_MAIN


def _unknown() -> str:
    return tr("The network has never met these tokens: {tokens}", tokens="{text}")
