"""Requirements as people write them, and what pip gets of them."""

import pytest

from rocmbuild.build._requirements import Requirements
from rocmbuild.errors import InputError
from tests.stack import write_files

SAVED = """\
# ComfyUI, copied from C:\\work\\app\\
--extra-index-url https://example.org/whl/cu121
Torch==2.1.0+cu121 \\
    --hash=sha256:00
torchvision[image]>=0.16 ; sys_platform == "linux"   # for images
torch @ https://example.org/torch.zip
https://example.org/torch-2.1.0%2Bcu121-cp313-cp313-linux_x86_64.whl
git+https://example.org/pytorch.git@v2#egg=torch
-e git+https://example.org/pytorch.git#egg=torch
torchsde
torch-geometric>=2
-e git+https://example.org/clip.git#egg=clip
"""
WHEEL = "wheels/ownlib-1.0-py3-none-any.whl"
FILES = {
    "proj/setup.py": "",
    "my proj/setup.py": "",
    "base.txt": "torch\nsix",
    "my base.txt": "six",
    WHEEL: "",
    "wheels/ownlib-2.0-cp313-cp313-win_amd64.whl": "",
    "wheels/notes.txt": "",
}


@pytest.fixture
def read(tmp_path, tmp_path_factory, monkeypatch):
    """Read text as a file in a folder that is not the current one."""
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))

    def run(text, files=FILES, **options):
        write_files(tmp_path, files)
        content = text.replace("HERE", str(tmp_path)).encode() if isinstance(text, str) else text
        (tmp_path / "r.txt").write_bytes(content)
        requirements = Requirements(["torch", "torchvision"], "3.13", **options)
        requirements.add_file(tmp_path / "r.txt")
        return requirements

    return run


def given(requirements, name="requirements"):
    return requirements.entries()[f"given/{name}.txt"].content.decode().splitlines()


def copied(requirements, folder):
    start = f"given/files{folder}/"
    return {name.removeprefix(start) for name in requirements.entries() if name.startswith(start)}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_only_the_gpu_builds_own_lines_are_left_out(read, encoding, ending):
    requirements = read(SAVED.replace("\n", ending).encode(encoding))
    assert len(requirements.left_out) == 6
    assert given(requirements) == [SAVED.splitlines()[1], *SAVED.splitlines()[-3:]]


@pytest.mark.parametrize(
    ("line", "expected", "file"),
    [
        ("-e proj", "file://@/proj", "proj/setup.py"),
        ('-e "./my proj"', "file://@/my%20proj", "my proj/setup.py"),
        ("-e file:./proj", "file://@/proj", "proj/setup.py"),
        ("-e ./proj#egg=proj", "file://@/proj", "proj/setup.py"),
        ("-e ./proj[gui]", "@/proj[gui]", "proj/setup.py"),
        ("./proj ; os_name == 'posix'", "file://@/proj", "proj/setup.py"),
        ("-e ./proj -C a=b", "file://@/proj --config-settings=a=b", "proj/setup.py"),
        (f"ownlib[x] @ file://HERE/{WHEEL}", f"ownlib[x] @ file://@/{WHEEL}", WHEEL),
        (f"./{WHEEL} --hash=sha256:00", f"ownlib @ file://@/{WHEEL} --hash=sha256:00", WHEEL),
        ("-f wheels", "-f file://@/wheels", WHEEL),
        ("-fwheels --no-index", "-ffile://@/wheels --no-index", WHEEL),
        ("--find-links=./wheels", "--find-links=file://@/wheels", WHEEL),
        ("-i file://HERE/wheels", "-i file://@/wheels", WHEEL),
    ],
)
def test_local_files_come_along(read, tmp_path, line, expected, file):
    requirements = read(line)
    assert given(requirements) == [expected.replace("@/", f"/given/files{tmp_path}/")]
    assert file in copied(requirements, tmp_path)
    assert not {"base.txt", "wheels/notes.txt"} & copied(requirements, tmp_path)


@pytest.mark.parametrize(
    "line", ['-r "my base.txt"', r"-r my\ base.txt", "-r\tbase.txt", "-r file://HERE/base.txt"]
)
def test_nested_files(read, line):
    assert given(read(line)) == ["six"]


def test_constraints_stay_constraints(read):
    requirements = read("-c base.txt\nidna")
    assert (given(requirements), given(requirements, "constraints")) == (["idna"], ["six"])


def test_an_index_cannot_outbid_a_local_wheel(read):
    assert given(read("-f wheels\nownlib"), "constraints") == ["ownlib<=1.0"]
    assert read("-f wheels\nownlib>1").local_releases() == {}


def test_skipped_lines_and_other_systems_files(read):
    text = "x_formers==1\n./gone-1-py3-none-win32.whl; sys_platform == 'win32'\nsix"
    assert given(read(text, skipped=["X-Formers"])) == ["six"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("-r r.txt", "includes itself"),
        ("-f ./absent", "does not exist"),
        ("./absent-1-py3-none-any.whl", "does not exist"),
        ("-e .", "no setup.py"),
        ("--no-such-flag", "no such option"),
        ("six=1", "Invalid requirement"),
        ("-i https://${ROCMBUILD_UNSET}@example.org", "ROCMBUILD_UNSET is not set"),
        ("a" * 200_000, "characters long"),
        ("bad name @ https://bob:Made-up-1@example.org/x.zip", "example.org"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_line_is_named(read, capsys, line, cause):
    with pytest.raises(InputError, match=f"r.txt:2: .*{cause}") as caught:
        read(f"six\n{line}")
    assert "Made-up" not in str(caught.value) + caught.value.message
    assert capsys.readouterr().err == ""


def test_each_file_is_read_once_at_any_depth(read):
    files = {f"{n}.txt": f"-r {n + 1}.txt\n-c {n + 1}.txt" for n in range(24)}
    files |= {f"{n}.txt": f"-r {n + 1}.txt" for n in range(24, 1100)} | {"1100.txt": "six"}
    assert given(read("-r 0.txt", files)) == ["six"]


@pytest.mark.parametrize(
    "line",
    [
        "own @ https://bob:Made-up-secret@example.org/own.zip",
        "own @ https://example.org/own.zip?sig=Made-up-secret",
        "-i https://example.org/t/Made-up-secret/simple",
        "-i https://example.org/${ENTITLEMENT}/simple",
        "-e git+https://${ENTITLEMENT}@example.org/own.git#egg=own",
    ],
)
def test_secrets_reach_pip_but_not_the_context(read, monkeypatch, line):
    monkeypatch.setenv("ENTITLEMENT", "Made-up-secret")
    text = f"{line}\n-e .\ntorch @ https://a:Other-secret@example.org/t.zip"
    requirements = read(text, {"setup.py": ""})
    assert "Made-up-secret" in requirements.settings()["ROCMBUILD_LINE_0"]
    assert not requirements.settings()["ROCMBUILD_LINE_0"].startswith("-e")
    assert requirements.left_out == ["torch @ https://example.org/t.zip"]
    assert "Made-up" not in requirements.secrets.redact(line.replace("${ENT", "Made-up-secret"))
    contents = [entry.content for entry in requirements.entries().values()]
    assert not any(b"-secret" in (c if isinstance(c, bytes) else c.read_bytes()) for c in contents)


def test_a_hidden_line_is_part_of_the_cache_key(read):
    first, second = (read(f"own @ https://example.org/{n}.zip?a=b").entries() for n in (1, 2))
    assert first != second


def test_a_projects_secrets_stay_behind(read, tmp_path):
    private = [".env", ".git/config", "keys/id_rsa", ".aws/credentials", "v/pyvenv.cfg", "v/lib/a"]
    files = dict.fromkeys(["setup.py", "pkg/__init__.py", *private], "")
    assert copied(read(".", files), tmp_path) & {*files} == {"setup.py", "pkg/__init__.py"}


PYPROJECT = '[project]\ndependencies = ["torch==2.1", "six"]\n'


@pytest.mark.parametrize(
    ("files", "installs_itself"),
    [
        ({"requirements.txt": "torch\nsix", "setup.py": ""}, False),
        ({"pyproject.toml": PYPROJECT}, False),
        ({"pyproject.toml": PYPROJECT + "[build-system]"}, True),
    ],
)
def test_a_projects_folder(tmp_path, files, installs_itself):
    requirements = Requirements(["torch"], "3.13")
    requirements.add_project(write_files(tmp_path, files))
    assert given(requirements) == ["six"]
    assert ("given/project.txt" in requirements.entries()) == installs_itself
