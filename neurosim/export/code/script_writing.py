"""The part of a language model's script that writes text."""

import numpy as np

from neurosim.data import text, words
from neurosim.export.code.literals import list_literal
from neurosim.lab.inspection.text_generation import read_by
from neurosim.language import tr
from neurosim.project.compiling.compiled_project import CompiledProject

_WRITE = r'''

PLACES = {{token: place for place, token in enumerate(TOKENS)}}


def write(start="", length=200, temperature=0.8, seed=0):
    """{about}"""
    tokens = {split}
    for token in set(tokens) - PLACES.keys():
        raise Unknown({unknown!r}, text=token)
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


def token_list(compiled: CompiledProject) -> str:
    return f"TOKENS = {list_literal(compiled.encoder.tokens)}"


def writing(compiled: CompiledProject, torch: bool) -> str:
    own, tokens = compiled.project.data.text, compiled.encoder.tokens
    split = "list(lower_case(start))" if own else "list(start)"
    joined = '"".join(tokens)'
    if read_by(compiled) == "words":
        split = f"re.findall({text.PIECE!r}, lower_case(start))" if own else "start.split()"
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
        length=compiled.architecture.sequence_length,
        item=indent + item if own and own.is_list else "",
        given="torch.tensor(seen)" if torch else "np.array(seen)",
        last=("[-1]" if compiled.architecture.answers_each_position else "") + ".tolist()",
        hide=f"{indent}sums[PLACES[{words.UNKNOWN!r}]] = {-np.finfo('f4').max}"
        if is_hidden
        else "",
        joined=joined,
    )


def writing_main() -> str:
    return _WRITE_MAIN


def _unknown() -> str:
    return tr("The network has never met these tokens: {tokens}", tokens="{text}")
