"""Requirements files as people save them."""

import pytest

from rocmbuild.build._requirements import Requirements
from rocmbuild.errors import InputError
from tests.stack import write_files

SAVED = """\
# ComfyUI
--extra-index-url https://example.org/whl/cu121
Torch==2.1.0+cu121 \\
    --hash=sha256:00
torchvision[image]>=0.16 ; sys_platform == "linux"   # for images
torch @ https://example.org/torch.zip
https://example.org/torch-2.1.0%2Bcu121-cp313-cp313-linux_x86_64.whl
torchsde
torch-geometric>=2
git+https://example.org/clip.git#egg=clip
"""


def texts(requirements):
    entries = requirements.entries.items()
    return [entry.content.decode() for name, entry in entries if name.endswith(".txt")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_only_the_gpu_builds_own_lines_are_left_out(tmp_path, encoding, ending):
    (tmp_path / "r.txt").write_bytes(SAVED.replace("\n", ending).encode(encoding))
    requirements = Requirements(["torch", "torchvision"])
    requirements.add_file(tmp_path / "r.txt")
    assert len(requirements.left_out) == 4
    assert texts(requirements)[0].splitlines() == [SAVED.splitlines()[1], *SAVED.splitlines()[-3:]]


def test_nested_files_and_local_projects_come_along(tmp_path, monkeypatch):
    files = {"app/all.txt": "-r more/base.txt\n-e ./lib[gui]", "app/more/base.txt": "torch\nsix"}
    write_files(tmp_path, files | {"app/lib/setup.py": ""})
    monkeypatch.chdir(tmp_path)
    requirements = Requirements(["torch"])
    requirements.add_file(tmp_path / "app/all.txt")
    assert texts(requirements) == ["six\n", "-r /given/0.txt\n/given/1/project[gui]\n"]
    assert "given/1/project/setup.py" in requirements.entries


def test_a_file_that_includes_itself_is_refused(tmp_path):
    (tmp_path / "r.txt").write_text("-r r.txt")
    with pytest.raises(InputError, match="includes itself"):
        Requirements([]).add_file(tmp_path / "r.txt")
