"""Builds of an old ROCm that lack the fix for Linux 6.12's check of queues."""

import pytest
from msgspec import structs

from rocmbuild import _engine, _labels
from rocmbuild.catalog import load_catalog
from rocmbuild.errors import MachineError
from rocmbuild.host import _kernel_limits, kernel_warning, require_supported_kernel, run_doctor
from rocmbuild.host._rules import host_rules
from rocmbuild.plan import Request, resolve
from tests.host.machines import machine, rx580, rx5700

FIX = "hsakmt-queue-buffers"
OLD = "rocmbuild/tensorflow:2.2.0-rocm3.5.1-py3.6-gfx803"


def labels(rocm="3.5.1", fixes="rocm35-ldexp"):
    return {_labels.ROCM: rocm, _labels.FIXES: fixes, _labels.GFX: "gfx803"}


@pytest.fixture
def local_image(monkeypatch):
    def have(found):
        monkeypatch.setattr(_engine, "image_sizes", lambda pattern: {OLD: 1})
        monkeypatch.setattr(
            _engine, "inspect_image", lambda name: _engine.Image("sha256:0", 1, found, {}, ())
        )

    return have


def findings(root):
    found = run_doctor(root)
    return {problem.id: problem for problem in (*found.problems, *found.notes)}


def test_each_limit_names_a_shipped_fix():
    assert {limit.fix for limit in host_rules().kernel_limits} <= {None, *load_catalog().fixes}


@pytest.mark.parametrize(
    ("found", "kernel", "refused"),
    [
        (labels(), "6.12.38+deb13-amd64", True),
        (labels("5.1.3"), "7.0.1", True),
        (labels("4.5-mine"), "6.12", True),
        (labels(), "6.11.9", False),
        (labels(fixes=f"a,{FIX}"), "6.12.38", False),
        (labels("5.2.3"), "6.12.38", False),
        (labels("5.7-debian"), "6.12.38", False),
        ({}, "6.12.38", False),
    ],
)
def test_an_image_is_judged_by_its_labels(tmp_path, monkeypatch, found, kernel, refused):
    monkeypatch.setenv("ROCMBUILD_SYSROOT", str(machine(tmp_path, kernel=kernel)))
    if refused:
        with pytest.raises(MachineError, match="cannot use a card from Linux 6"):
            require_supported_kernel("old", found)
    else:
        require_supported_kernel("old", found)


@pytest.mark.parametrize(("kernel", "severity"), [("6.12.38", "warning"), ("6.8.0", "harmless")])
def test_doctor_names_an_image_from_before_the_fix(tmp_path, local_image, kernel, severity):
    local_image(labels())
    problem = findings(machine(tmp_path, rx580(), kernel=kernel))["kernel-too-new"]
    assert (problem.severity, problem.message.split()[0]) == (severity, OLD)
    assert "kernel-too-new" not in findings(machine(tmp_path / "b", rx5700(), kernel=kernel))


@pytest.mark.parametrize("kernel", ["6.13.4", "6.14.2"])
def test_doctor_recommends_no_kernel_that_the_image_cannot_use(tmp_path, local_image, kernel):
    root = machine(tmp_path, rx580(), kernel=kernel)
    local_image(labels(fixes=FIX))
    assert "6.15.8" in findings(root)["bad-kernel"].remedy
    local_image(labels())
    assert findings(root)["bad-kernel"].remedy.startswith(f"Boot a Linux before 6.12: {OLD}")


def test_a_limit_without_a_fix_holds_for_the_default_build(tmp_path, monkeypatch):
    limit = structs.replace(host_rules().kernel_limits[0], rocm_before="99.0", fix=None)
    known = structs.replace(host_rules(), kernel_limits=(limit,))
    plan = resolve(Request(gfx="gfx803")).plan
    assert kernel_warning(plan) is None
    monkeypatch.setattr(_kernel_limits, "host_rules", lambda: known)
    assert "Choose another --rocm" in kernel_warning(plan)
    problem = findings(machine(tmp_path, rx580(), kernel="6.16"))["kernel-too-new"]
    assert problem.message.startswith(plan.name)
