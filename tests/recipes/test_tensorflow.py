"""What TensorFlow's recipe resolves to."""

import socket
import zipfile

import pytest

from rocmbuild.errors import InputError
from rocmbuild.plan import Request, resolve


def flagship(**options):
    return resolve(Request(**{"rocm": "3.5", "gfx": "gfx803", **options}))


def wheel_file(folder, name):
    with zipfile.ZipFile(folder / name, "w") as wheel:
        wheel.writestr("tensorflow/__init__.py", "")
    return str(folder / name)


def test_the_flagship():
    resolution = flagship()
    assert resolution.plan.image == "rocmbuild/tensorflow:2.2.0-rocm3.5.1-py3.6-gfx803"
    assert resolution.plan.wheel_version == "2.2.0+rocm3.5.1.gfx803"
    assert resolution.plan.rebuild == ()


@pytest.mark.parametrize("python", ["2.7", "3.5"])
@pytest.mark.parametrize("anyway", [False, True])
def test_the_pythons_of_amds_oldest_wheels_are_refused_with_the_reason(python, anyway):
    with pytest.raises(InputError, match=r"smoke test run on Python 3, from 3\.6 on") as refusal:
        flagship(python=python, allow_unsupported=anyway)
    assert "--framework tensorflow==2.2.0 --python 3.6" in refusal.value.remedy


def test_the_classic_ref():
    resolution = flagship(ref="760bec0")
    assert "2.2.0-760bec0-rocm3.5.1" in resolution.plan.image
    assert resolution.spec.sources[0].origin.commit == "760bec0"
    assert any("ldexp" in name for name in resolution.plan.fixes)
    assert "rocm35-roctracer-inline" in resolution.plan.fixes
    assert "has not been compiled with the fixes" in " ".join(resolution.plan.warnings)
    assert "--wheel" not in " ".join(resolution.plan.warnings)
    assert "760bec0" not in " ".join(flagship().plan.warnings)


def test_the_cpu_is_portable_unless_raised():
    def flags(resolution):
        return resolution.spec.components[0].stage.env["CC_OPT_FLAGS"].split()

    assert flags(flagship()) == ["-march=x86-64", "-Wno-sign-compare"]
    raised = flagship(cpu_level="avx2")
    assert "-mavx2" in flags(raised)
    assert raised.plan.image != flagship().plan.image


@pytest.mark.parametrize(
    ("rocm", "gfx", "offered"),
    [("3.5", "gfx803", True), ("5.0", "gfx803", False), ("6.0", "gfx1030", False)],
)
def test_amds_wheel_is_pointed_out_only_where_it_serves_the_card(rocm, gfx, offered):
    warnings = " ".join(flagship(rocm=rocm, gfx=gfx).plan.warnings)
    assert ("--wheel tensorflow-rocm==" in warnings) == offered


def test_a_given_wheel_chooses_the_release_and_the_python(tmp_path):
    path = wheel_file(tmp_path, "tensorflow_rocm-2.2.0-cp37-cp37m-manylinux1_x86_64.whl")
    resolution = resolve(Request(gfx="gfx803", wheels=(path,)))
    assert (resolution.plan.rocm, resolution.plan.python) == ("3.5.1", "3.7")
    assert resolution.spec.components == ()


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"wheels": ("tensorflow-rocm==2.2.0",), "cpu_level": "v2"}, "does not change a given"),
        ({"wheels": ("tensorflow-rocm==2.3.3",), "rocm": "3.9"}, "is not version 2.3.2"),
        ({"wheels": ("tensorflow-rocm==2.8.0",), "rocm": "5.0"}, "not known to serve gfx803"),
    ],
)
def test_warnings_about_a_given_wheel(options, said):
    assert said in " ".join(flagship(**options).plan.warnings)


@pytest.mark.parametrize("platform", ["win_amd64", "linux_aarch64", "musllinux_1_1_x86_64"])
def test_a_wheel_for_another_platform_is_refused(tmp_path, platform):
    path = wheel_file(tmp_path, f"tensorflow_rocm-2.2.0-cp36-cp36m-{platform}.whl")
    with pytest.raises(InputError, match=f"is for {platform}"):
        flagship(wheels=(path,))


def test_a_half_downloaded_wheel_is_refused(tmp_path):
    path = tmp_path / "tensorflow_rocm-2.2.0-cp36-cp36m-linux_x86_64.whl"
    path.write_bytes(b"PK\3\4")
    with pytest.raises(InputError, match="damaged"):
        flagship(wheels=(str(path),))


@pytest.mark.docker
def test_the_flagship_names_an_unreachable_host(cli, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{closed.getsockname()[1]}"
        origins = ("https://repo.radeon.com", "https://github.com")
        mirrors = [f"--mirror={origin}=http://{host}" for origin in origins]
        result = cli("build", "--rocm=3.5", "--gfx=gfx803", "--json", *mirrors, cwd=tmp_path)
    assert (result.code, result.json["error"]["id"]) == (3, "unreachable-host")
    assert host in result.json["error"]["message"]
