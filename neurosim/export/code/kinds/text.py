"""The lines with which a language model's script writes text."""

from collections.abc import Iterator

from neurosim.data.text.data import TextData
from neurosim.export.code import script_writing
from neurosim.export.code.kinds.table import TableScript
from neurosim.language import tr

_WRITE_MAIN = r"""

if __name__ == "__main__":
    sys.stdout.reconfigure(encoding="utf-8")
    try:
        print(write(" ".join(sys.argv[1:])))
    except Unknown as error:
        sys.exit(str(error))"""


class TextScript(TableScript):
    """The script takes no examples, but the words to start from."""

    data: TextData
    has_answer = False

    def about(self) -> str:
        return tr(
            "A language model from neurosim. Call write(start, length, temperature), or run this "
            "script with the words to start from."
        )

    def example_lines(self) -> Iterator[str]:
        yield from ()

    def closing_lines(self, torch: bool) -> Iterator[str]:
        yield from self._token_lines()
        yield script_writing.writing(self.compiled, torch, self.data.text)
        yield _WRITE_MAIN
