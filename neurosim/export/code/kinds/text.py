"""The lines with which a language model's script writes text."""

from collections.abc import Iterator

from neurosim.data.text.data import TextData
from neurosim.export.code.kinds.table import TableScript
from neurosim.export.code.text_generation import write_function_source
from neurosim.language import tr

_WRITE_MAIN = r"""

if __name__ == "__main__":
    sys.stdout.reconfigure(encoding="utf-8")
    try:
        print(write(" ".join(sys.argv[1:])))
    except Unknown as error:
        sys.exit(str(error))"""


class TextScript(TableScript):
    """Writes a script that takes no examples, but the words from which to go on."""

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
        yield write_function_source(self.compiled, torch, self.data.text)
        yield _WRITE_MAIN
