"""A ROCm recipe that extends another under a new name builds as that one does."""

import pytest

from rocmbuild.catalog import load_catalog
from rocmbuild.plan import Request, offers, resolve
from tests.plan.test_own_recipes import extension, fix, framework, release, warned
from tests.stack import write_files

OTHER_BASE = {"debian": "ubuntu:24.04", "ubuntu": "debian:12"}
TARGETS = ("gfx803", "gfx900", "gfx906", "gfx1010", "gfx1030")
SHIPPED = load_catalog().rocm


def essentials(catalog, rocm, offer):
    request = Request(
        rocm=rocm,
        gfx=",".join(offer.gfx),
        framework=f"{offer.framework.name}=={offer.framework.version}",
        python=offer.python,
        # No release names the variant.
        allow_unsupported=True,
    )
    found = resolve(request, catalog)
    stages = [part.stage for part in found.spec.components]
    steps = [([step.name for step in stage.steps], stage.env) for stage in stages]
    unapplied = [text for text in found.plan.warnings if "not applied" in text]
    return found.plan.fixes, found.plan.rebuild, steps, unapplied


@pytest.mark.parametrize("rocm", SHIPPED)
def test_on_another_distribution_it_has_the_same_fixes_rebuilds_and_steps(tmp_path, rocm):
    base, mine = SHIPPED[rocm].base, f"{rocm.partition('-')[0]}-mine"
    image = OTHER_BASE[base.image.partition(":")[0]]
    files = extension("rocm", mine, rocm, base={"image": image, "python": base.python})
    catalog = load_catalog([write_files(tmp_path, files)])
    builds = {
        (offer.framework, offer.gfx): offer
        for offer in offers(Request(rocm=rocm))
        if offer.rocm == rocm and offer.gfx[0] in TARGETS
    }
    assert builds
    for offer in builds.values():
        assert essentials(catalog, mine, offer) == essentials(catalog, rocm, offer), offer


def plan_on(tmp_path, rocm, files):
    own = framework(releases=[release(rocm=[rocm])], build=[{"libraries": ["rocsolver"]}])
    catalog = load_catalog([write_files(tmp_path, own | files)])
    return resolve(Request(rocm=rocm, gfx="gfx900", framework="mine"), catalog)


@pytest.mark.parametrize("format", [1, 2])
@pytest.mark.parametrize("name", ["5.7-mine", "mine"])
def test_a_variant_of_debians_has_the_fixed_compiler_and_rocsolver(tmp_path, name, format):
    found = plan_on(tmp_path, name, extension("rocm", name, "5.7-debian", format=format))
    assert {"llvm-lost-clamp", "rocsolver-lu-races"} <= set(found.plan.fixes)
    assert {"llvm", "rocsolver-overlay"} <= set(found.plan.rebuild)
    assert "rocsolver-lu-barriers" not in found.plan.fixes
    assert not warned(found, "rocsolver-lu-barriers")


def test_a_name_reaches_through_several_recipes_and_amendments(tmp_path):
    files = extension("rocm", "5.7-first", "5.7-debian")
    files |= extension("rocm", "5.7-second", "5.7-first")
    files |= extension("rocm", "5.7-debian", "5.7-debian", title="Amended")
    assert "llvm-lost-clamp" in plan_on(tmp_path, "5.7-second", files).plan.fixes


def test_another_version_is_another_release(tmp_path):
    files = extension("rocm", "6.1-mine", "5.7-debian", version="6.1.2")
    fixes = plan_on(tmp_path, "6.1-mine", files).plan.fixes
    assert "llvm-lost-clamp" not in fixes
    assert "rocsolver-lu-barriers" in fixes


def test_a_recipe_without_amds_tags_is_told_which_fixes_it_lacks(tmp_path):
    own = {"format": 2, "name": "6.4-mine", "version": "6.4.3", "prefix": "/usr"}
    own |= {"base": {"image": "debian:sid", "python": "3.12"}, "targets": ["gfx900"]}
    own |= {"libraries": {"rocsolver": {"packages": ["librocsolver0"]}}}
    found = plan_on(tmp_path, "6.4-mine", {"rocm/own.yaml": own})
    assert not found.plan.rebuild
    assert warned(found, "rocsolver-lu-barriers", "no recipe names its source")


def test_what_misses_a_recipe_of_format_1_still_matches_its_variant(tmp_path):
    files = extension("rocm", "5.7-first", "5.7-debian", format=1)
    files |= extension("rocm", "5.7-second", "5.7-first") | fix(when={"rocm": [">=5"]})
    fixes = plan_on(tmp_path / "variant", "5.7-second", files).plan.fixes
    assert {"my-fix", "llvm-lost-clamp"} <= set(fixes)
    assert "my-fix" not in plan_on(tmp_path / "parent", "5.7-first", files).plan.fixes


def test_a_range_of_format_1_misses_a_variant_too_and_says_so(tmp_path):
    files = extension("rocm", "mine", "5.7-debian") | fix(format=1, when={"rocm": [">=5"]})
    found = plan_on(tmp_path, "mine", files)
    assert "my-fix" not in found.plan.fixes
    assert warned(found, "my-fix", "`format: 2` in the fix")
