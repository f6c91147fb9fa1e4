import csv
import io
import shutil
import subprocess
import sys
import zipfile

import pytest
from PIL import Image

from neurosim.cli import main
from neurosim.project.files import project_file
from tests.photos import BLUE, HEIC, RED, fruit, save, scene


@pytest.fixture
def folder(tmp_path):
    return fruit(tmp_path / "fruit")


@pytest.fixture
def trained(run, folder, tmp_path):
    run("train", folder, "--pixels", 8, "--save", tmp_path / "fruit.neurosim")
    return tmp_path / "fruit.neurosim"


def test_data_describes_a_folder_and_its_zip_alike(run, folder):
    told = run("data", folder, "--json")
    assert told == run("data", shutil.make_archive(folder, "zip", folder), "--json")
    assert (told["rows"], told["classes"]) == (24, {"apples": 12, "plums": 12})
    assert (len(told["columns"]), told["columns"][-1]["name"]) == (3 * 32 * 32 + 1, "class")
    text = run("data", folder, "--pixels", 10, "--colour", "no", "--language", "it")
    assert text.startswith("24 immagini, 10 × 10, in grigio")


def test_predict_gives_a_row_a_picture_and_names_what_it_skips(trained, tmp_path, capsys):
    save(scene(77, BLUE, (900, 1200)), tmp_path / "new" / "=a.png")
    save(scene(78, RED), tmp_path / "new" / "more" / "b.JPG")
    (tmp_path / "new" / "c.heic").write_bytes(HEIC)
    assert main(["predict", str(trained), str(tmp_path / "new"), "--language", "en"]) == 0
    out, err = capsys.readouterr()
    header, *rows = csv.reader(io.StringIO(out))
    assert header == ["file", "class", "P(class=apples)", "P(class=plums)"]
    assert [row[:2] for row in rows] == [["'=a.png", "plums"], ["more/b.JPG", "apples"]]
    assert float(rows[0][2]) + float(rows[0][3]) == pytest.approx(1)
    assert "c.heic" in err


def test_a_project_keeps_a_byte_a_pixel_and_nothing_else_of_the_files(run, folder, tmp_path):
    exif = Image.Exif()
    exif[0x010F], exif[0x8825] = "SecretPhone", {1: "N", 2: (45.0, 28.0, 0.0)}
    save(scene(5), folder / "plums" / "SecretName.jpg", exif=exif, comment=b"SecretRemark")
    run("train", folder, "--epochs", 0, "--save", out := tmp_path / "a.neurosim")
    with zipfile.ZipFile(out) as archive:
        whole = b"".join(map(archive.read, archive.namelist()))
        assert archive.getinfo("arrays/0.npy").file_size < 25 * 3073 + 200
    assert b"Secret" not in whole
    assert tmp_path.name.encode() not in whole
    assert project_file.load(out).title == "fruit"
    assert run("data", out, "--json") == run("data", folder, "--json")


def test_projects_lessons_and_pictures_are_told_apart(run, trained, folder, tmp_path, monkeypatch):
    assert run("train", shutil.copy(trained, tmp_path / "project.zip"), "--json")["epochs"]
    monkeypatch.chdir(tmp_path)
    for name in ("x.json", run("lessons", "--json")[0]["name"]):
        shutil.copytree(folder, name)
        assert run("data", name, "--json")["rows"] == 24


def test_files_that_hold_the_photos_say_so(trained, folder, tmp_path, capsys):
    def warns(*arguments):
        assert main([*map(str, arguments), "--language", "en"]) == 0
        return "own pictures go into" in capsys.readouterr().err

    assert warns("train", folder, "--epochs", 1, "--save", tmp_path / "a.neurosim")
    assert warns("export", trained, tmp_path / "a.py")
    assert not warns("export", trained, tmp_path / "a.html", "--report")
    printed = subprocess.check_output([sys.executable, tmp_path / "a.py"], text=True)
    assert "apples" in printed


def test_flips_are_off_until_asked_for(run, trained, tmp_path):
    assert not project_file.load(trained).data.augmentation.flip
    for flag, flip in (("--augment", False), ("--flip", True)):
        run("train", trained, flag, "on", "--epochs", 1, "--save", trained)
        assert project_file.load(trained).data.augmentation.flip == flip
    tuned = run("tune", trained, "--folds", 2, "--try", "flip=off,on", "--json")
    assert {result["settings"]["flip"] for result in tuned["results"]} == {"off", "on"}


def test_what_cannot_be_used_is_refused_with_its_cause(run, trained, folder, tmp_path):
    (table := tmp_path / "t.csv").write_text("x,y\n1,0\n2,1\n3,0\n")
    (tmp_path / "empty").mkdir()
    (tmp_path / "cut.zip").write_bytes(b"PK\x03\x04 and no more")
    run("train", table, "--save", plain := tmp_path / "t.neurosim")
    for arguments, cause in [
        (("train", folder / "apples"), "a subfolder for each"),
        (("train", folder / "apples/00.jpg"), "a subfolder for each"),
        (("train", tmp_path / "empty"), "No picture could be read"),
        (("train", tmp_path / "cut.zip"), "zip is damaged"),
        (("train", tmp_path / "absent.jpg"), "no such file"),
        (("train", folder, "--pixels", 57), "--pixels: A side has from 4 to 56"),
        (("train", folder, "--ignore", "red0"), "no columns to choose"),
        (("train", trained, "--pixels", 16), "are for a folder"),
        (("train", table, "--flip", "on"), "Only pictures"),
        (("predict", plain, folder), "has not learned from pictures"),
    ]:
        assert cause in run(*arguments, status=2)


def test_a_table_is_read_without_loading_pillow(tmp_path):
    (table := tmp_path / "t.csv").write_text("x,y\n1,0\n2,1\n3,0\n")
    code = "import sys, neurosim.cli as c; c.main(sys.argv[1:]); sys.exit('PIL' in sys.modules)"
    subprocess.run([sys.executable, "-c", code, "train", table], check=True, capture_output=True)
