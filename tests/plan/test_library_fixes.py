"""A user's fix rebuilds one of Debian's libraries, as docs/recipes.md tells."""

import re

import pytest
import yaml

from rocmbuild.build import render
from rocmbuild.catalog import load_catalog
from rocmbuild.errors import InputError
from rocmbuild.plan import Request, resolve
from tests.conftest import ROOT
from tests.stack import DIFF, write_files

HOW_TO = (ROOT / "docs/recipes.md").read_text().partition("## Fixing a ROCm library")[2]
FIX = yaml.safe_load(re.search(r"```yaml\n(.*?)```", HOW_TO, re.DOTALL)[1])
PINNED = {"apt": "a", "file": "a_1.orig.tar.gz", "sha256": "0" * 64}


@pytest.fixture
def resolved(tmp_path):
    def run(component, amended=None, **request):
        files = {"my-fix/fix.yaml": FIX | {"component": component}, "my-fix/my.patch": DIFF}
        if amended:
            rocm = {"format": 2, "name": "5.7-debian", "extends": "5.7-debian"}
            files["rocm/mine.yaml"] = rocm | {"libraries": {amended: {"source": PINNED}}}
        catalog = load_catalog([write_files(tmp_path / "mine", files)])
        what = request or {"framework": "cupy"}
        return resolve(Request(rocm="5.7-debian", gfx="gfx803", **what), catalog)

    return run


def fixes_of(resolution, library):
    (source,) = (source for source in resolution.spec.sources if source.name == library)
    return [fix.id for fix in source.fixes]


def test_the_fix_is_applied_and_the_library_goes_into_the_image(resolved, tmp_path):
    resolution = resolved("rocsparse")
    assert fixes_of(resolution, "rocsparse")[-1] == "my-fix"
    text = render(resolution, tmp_path / "out").read_text()
    assert "Put the rebuilt rocsparse in place" in text
    assert (tmp_path / "out/fixes/rocsparse.my-fix/1.patch").read_text() == DIFF


def test_a_pinned_source_overrules_the_inherited_reason_for_having_none(resolved):
    assert "my-fix" not in resolved("rocfft").plan.fixes
    assert "my-fix" in fixes_of(resolved("rocfft", amended="rocfft"), "rocfft")


@pytest.mark.parametrize("what", [{"framework": "cupy"}, {"library": "rocsolver"}])
def test_a_whole_rebuild_takes_over_the_fixes_of_its_overlay(resolved, what):
    stock = resolve(Request(rocm="5.7-debian", gfx="gfx803", framework="cupy"))
    resolution = resolved("rocsolver", amended="rocsolver", **what)
    rebuilt = [
        name for name in resolution.plan.rebuild if name not in ("rocblas-overlay", "rocrand")
    ]
    assert rebuilt == ["llvm", "rocsolver"]
    assert fixes_of(resolution, "rocsolver") == [*fixes_of(stock, "rocsolver-overlay"), "my-fix"]
    library = resolution.spec.libraries[-1]
    assert "getrf" not in [word for step in library.stage.steps for word in step.run]
    # rocSOLVER uses rocSPARSE only from 5.6 on, and Debian's is 5.5.1.
    assert "librocsparse-dev" not in library.stage.packages


def test_a_source_for_an_overlay_that_is_not_built_is_refused(resolved, tmp_path):
    given = (f"rocsolver-overlay={tmp_path}",)
    with pytest.raises(InputError, match="All of rocsolver is rebuilt"):
        resolved("rocsolver", amended="rocsolver", framework="cupy", sources=given)
