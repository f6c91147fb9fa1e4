"""Writes the function `write`, with which a language model's script generates text."""

import numpy as np

from neurosim.data.text.data import PlainText
from neurosim.data.text.tokenizing import NO_SPACE_AFTER, NO_SPACE_BEFORE, TOKEN_PATTERN
from neurosim.data.tokens import UNKNOWN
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
        seen = ({context})[-{length}:]{cut_to_item}
        sums, _ = network({inputs})
        sums = np.array(sums{last_position}, dtype=float){hide_unknown}
        shares = np.exp((sums - sums.max()) / max(temperature, 1e-9))
        tokens.append(TOKENS[random.choice(len(sums), p=shares / shares.sum())])
    return {joined}'''


def write_function_source(
    compiled: CompiledProject, torch: bool, text: PlainText | None = None
) -> str:
    """Return the function's source. The `text` is the one that the tokens were cut from, if any."""
    architecture = compiled.architecture
    new_line = "\n        "
    if compiled.project.data.token_unit == "words":
        split = f"re.findall({TOKEN_PATTERN!r}, lower_case(start))" if text else "start.split()"
        has_no_space = (
            f"re.fullmatch({NO_SPACE_BEFORE!r}, b) or re.fullmatch({NO_SPACE_AFTER!r}, a)"
        )
        joined = (
            f'"".join(b if {has_no_space} else " " + b for a, b in zip(["\\n", *tokens], tokens))'
        )
    else:
        split = "list(lower_case(start))" if text else "list(start)"
        joined = '"".join(tokens)'
    numbers = "[PLACES[token] for token in tokens]"
    # If the text is a list, the network sees only the item that it is writing, from its token 0.
    cut_to_item = "seen = seen[max([k for k, n in enumerate(seen) if n == 0], default=0) :]"
    # The token that stands for all the rare ones is never written.
    hide_unknown = f"sums[PLACES[{UNKNOWN!r}]] = {-np.finfo('f4').max}"
    return _WRITE.format(
        about=tr("Go on from a start. At the temperature 0, each token is the likeliest."),
        split=split,
        unknown=tr("The network has never met these tokens: {tokens}", tokens="{text}"),
        context=f"[0] + {numbers}" if text else f"{numbers} or [0]",
        length=architecture.sequence_length,
        cut_to_item=new_line + cut_to_item if text and text.is_list else "",
        inputs="torch.tensor(seen)" if torch else "np.array(seen)",
        last_position="[-1].tolist()" if architecture.answers_each_position else ".tolist()",
        hide_unknown=new_line + hide_unknown if text and UNKNOWN in compiled.encoder.tokens else "",
        joined=joined,
    )
