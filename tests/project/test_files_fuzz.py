"""Whatever is done to a project's file, it opens, trains and saves, or gets a clear error."""

import json
from contextlib import suppress
from pathlib import Path

from neurosim.language import InputError
from neurosim.project.files import project_file
from tests.project.test_files import trained
from tests.projects import reopened, write

ODD = [
    *(None, True, -1, 0, 1, 2, 3, 0.5, 1e300, 10**30),
    *("", "x", "y", "1/0", "softmax", "sign", "\ud800"),
    *([], [[]], [0], [[1, 2]], ["x"], ["1/2"], {}, {"array": "x"}, {"array": [[1]]}),
]


def opens(path):
    try:
        open_project = reopened(path)
    except InputError:
        return False
    open_project.run.advance(open_project.run.step + 3)
    open_project.run.weights(min(1, open_project.run.step))
    with suppress(InputError):
        project_file.save(open_project.saved(), Path(path).with_name("again.json"))
    return True


def altered(text, chance):
    part = doc = json.loads(text)
    while True:
        place = chance.choice(list(part) if isinstance(part, dict) else range(len(part)))
        if not isinstance(part[place], dict | list) or not part[place] or chance.random() < 0.2:
            break
        part = part[place]
    if chance.random() < 0.2:
        del part[place]
    else:
        part[place] = chance.choice(ODD)
    return doc


def test_any_edited_document(fuzz, tmp_path):
    projects = [trained(key, 6).saved() for key in ("and", "xor", "by_hand")]
    projects += map(
        project_file.load, sorted(Path(__file__).with_name("formats").glob("*.neurosim"))
    )
    texts = []
    for project in projects:
        project_file.save(project, tmp_path / "a.json")
        texts.append((tmp_path / "a.json").read_bytes())
    results = {opens(write(tmp_path, altered(c.choice(texts), c))) for c in fuzz}
    assert results == {True, False}


def test_any_truncated_or_corrupted_zip(fuzz, tmp_path):
    project_file.save(trained().saved(), path := tmp_path / "a.neurosim")
    whole = path.read_bytes()
    for chance in fuzz:
        cut = chance.randrange(len(whole))
        path.write_bytes(whole[:cut])
        assert not opens(path)
        path.write_bytes(whole[:cut] + chance.randbytes(1) + whole[cut + 1 :])
        opens(path)
