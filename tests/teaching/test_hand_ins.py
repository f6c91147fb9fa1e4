import io
import json
import os
import random
import zipfile

import msgspec
import pytest

from neurosim.language import InputError
from neurosim.project.files import project_file
from neurosim.project.schema.markbook import Markbook
from neurosim.teaching.homework import assignments, hand_ins
from neurosim.teaching.homework.counted_hand_in import with_hand_ins
from neurosim.teaching.homework.marker import Marker
from tests.classes import answered, hand_in, original, student

ADA = answered(student("Ada Rossi"))


def page_bytes(work):
    return msgspec.json.encode(hand_in(work))


def project_bytes(work, folder):
    project_file.save(assignments.handout(original(), work), path := folder / "made.neurosim")
    content = path.read_bytes()
    path.unlink()
    return content


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def read(path):
    return [each.work.student or each.trouble for each in hand_ins.read_hand_ins([str(path)])]


def test_a_platforms_zip_is_read_as_it_comes(tmp_path):
    members = {
        "Ada Rossi_11_assignsubmission_file/": b"",
        "Ada Rossi_11_assignsubmission_file/Test.NEUROSIM": project_bytes(ADA, tmp_path),
        "Bo Neri_12_assignsubmission_file_Test (1).json.txt": page_bytes(student("Bo Neri")),
        "Classroom/Test/cy.zip": zipped({"a/cy": project_bytes(student("Cy"), tmp_path)}),
        "__MACOSX/._a.json": b"\0",
        "Classroom/.DS_Store": b"\0",
        "../../photo.jpg": b"\xff\xd8",
    }
    (tmp_path / "class.zip").write_bytes(zipped(members))
    found = ["Ada Rossi", "Bo Neri", "Cy", "This is not a hand-in."]
    assert read(tmp_path / "class.zip") == read(tmp_path) == found


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "windows-1252"])
def test_answers_that_were_saved_again_in_an_editor_are_the_same(tmp_path, encoding):
    saved = json.loads(page_bytes(student("Niccolò")))
    text = json.dumps(saved, indent=4, ensure_ascii=False).replace("\n", "\r\n")
    (tmp_path / "a.json").write_bytes(text.encode(encoding))
    assert read(tmp_path) == ["Niccolò"]


def test_broken_huge_and_foreign_files_are_listed_and_stop_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(hand_ins, "MOST_BYTES", 2**20)
    nested = page_bytes(ADA)
    for _ in range(4):
        nested = zipped({"again.zip": nested})
    project_file.save(original(), tmp_path / "0.neurosim")
    contents = {
        "1.json": (page_bytes(ADA)[:-9], "damaged"),
        "2.zip": (zipped({"big.neurosim": bytes(2**21)}), "too large"),
        "3.neurosim": (zipped({"project.json": b"{}", "x": bytes(2**23)}), "too large"),
        "4.json": (page_bytes(answered(student("Bo"), words="a" * 300_000)), "too long"),
        "5.html": (b"<html>", "web page"),
        "6.zip": (nested, "not a hand-in"),
        "7.zip": (b"PK", "damaged"),
        "8.json": (page_bytes(student(" ")), "no student's name"),
        "9.json": (page_bytes(ADA), "Ada Rossi"),
    }
    for name, (content, _) in contents.items():
        (tmp_path / name).write_bytes(content)
    causes = ["not a hand-in", *(cause for _, cause in contents.values())]
    for cause, told in zip(causes, read(tmp_path), strict=True):
        assert cause in told


def test_an_empty_or_a_missing_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="from 1 to"):
        read(tmp_path)
    with pytest.raises(InputError, match="no such file"):
        read(tmp_path / "none")


def test_mangled_hand_ins_are_each_marked_or_listed(tmp_path):
    chance, odd = (
        random.Random(0),
        ["1e308", "-1e308", "1/0", "nan", "\ud83d", "٣", "9" * 199, "0", "<b>"],
    )
    seeds = page_bytes(ADA), project_bytes(ADA, tmp_path), zipped({"a.json": page_bytes(ADA)})
    count = min(int(os.environ.get("FUZZ_INPUTS", 300)), 1500)
    for number in range(count):
        raw, suffix = bytearray(seeds[number % 3]), (".json", ".neurosim", ".zip")[number % 3]
        if number % 6:
            for _ in range(chance.randint(1, 3)):
                raw[chance.randrange(len(raw))] = chance.randrange(256)
        else:
            saved = json.loads(raw)
            saved["work"]["student"] += str(number)
            for pair in chance.sample(saved["work"]["answers"], 9):
                pair[1] = chance.choice(odd)
            raw = json.dumps(saved).encode()
        (tmp_path / f"{number}{suffix}").write_bytes(raw)
    found = hand_ins.read_hand_ins([str(tmp_path)])
    (register,) = Marker(original()).registers(with_hand_ins(Markbook(), found))
    assert len(found) >= 0.95 * count
    assert all(
        entry.notes if entry.mark is None else 0 <= entry.mark <= 80 for entry in register.entries
    )
