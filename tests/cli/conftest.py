import json

import pytest

from neurosim.cli import main


@pytest.fixture
def run(capsys):
    """Runs a command, and gives what it printed: its JSON, or its message if it refuses."""

    def run(*arguments, status=0):
        language = [] if "--language" in arguments else ["--language", "en"]
        assert main([*map(str, arguments), *language]) == status
        out, err = capsys.readouterr()
        if status == 2:
            return err
        return json.loads(out, parse_constant=pytest.fail) if "--json" in arguments else out

    return run
