"""Whatever is done to a hand-in, it is marked or listed, and the honest one keeps its mark."""

import json
import zipfile

from neurosim.export.spreadsheets.registers import write_register
from neurosim.project.files import project_file
from neurosim.project.schema.markbook import Markbook
from neurosim.teaching.homework.hand_ins import read_hand_ins
from neurosim.teaching.homework.marker import Marker
from tests.data.test_reading_fuzz import damaged, mistyped
from tests.project.test_files_fuzz import altered
from tests.project.test_released_formats import FOLDER


def spoiled(chance, folder):
    page = (FOLDER / "2-hand-in.json").read_text("utf-8").replace("Niccolò Rossi", "Ada Neri")
    document, path = json.loads(page), folder / "hand-in"
    answer = chance.choice(document["work"]["answers"])
    answer[1] = mistyped(answer[1], chance)
    texts = json.dumps(altered(page, chance)), mistyped(page, chance), json.dumps(document)
    path.write_bytes(chance.choice(texts).encode())
    if chance.random() < 0.3:
        content = path.read_bytes()
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("Ada Neri_1_assignsubmission_file/test.json", content)
        path.write_bytes(damaged(path.read_bytes(), chance))
        return path.replace(path.with_suffix(".zip"))
    return path.replace(path.with_suffix(".json"))


def test_any_hand_in_stops_nothing(fuzz, tmp_path):
    marker, totals = Marker(project_file.load(FOLDER / "2-original.neurosim")), set()
    for chance in fuzz:
        found = read_hand_ins([str(FOLDER / "2-hand-in.json"), str(spoiled(chance, tmp_path))])
        (register,) = marker.registers(Markbook(hand_ins=tuple(found)))
        write_register(register, tmp_path / "marks.csv")
        marks = {entry.name: entry.total for entry in register.entries}
        assert marks.pop("Niccolò Rossi") == 4
        assert all(0 <= total <= 4 for total in marks.values())
        totals.add(any(marks.values()))
    assert totals == {True, False}
