"""Every patch applies to the real source that its recipe pins, and YAML holds no source code.

PyTorch's patches are in test_pytorch_debian.py. Those for sources that no recipe pins by checksum,
and for installed headers, are applied by the tests of their effects.
"""

import pytest

from rocmbuild.catalog import load_catalog
from tests.recipes.upstream import apply_fix, pinned_source, spec_of


@pytest.mark.docker
@pytest.mark.network
@pytest.mark.parametrize(
    ("framework", "name"),
    [
        ("cupy", "cupy"),
        ("cupy", "rocsolver-overlay"),
        *(
            (f"llama.cpp=={release.version}", "llama.cpp")
            for release in load_catalog().frameworks["llama.cpp"].releases
        ),
    ],
)
def test_the_patches_apply(framework, name, downloads, base_image, tmp_path):
    spec = spec_of(rocm="5.7-debian", gfx="gfx803,gfx1010", framework=framework)
    (source,) = (source for source in spec.sources if source.name == name)
    tree = pinned_source(downloads, base_image, source.origin, tmp_path)
    assert source.fixes
    for fix in source.fixes:
        apply_fix(spec, fix.id, tree)


def test_no_edit_holds_several_lines_of_code():
    edits = [
        (name, change.edit)
        for name, fix in load_catalog().fixes.items()
        for change in fix.changes
        if change.edit
    ]
    assert edits
    for name, edit in edits:
        assert "\n" not in (edit.before + (edit.replace or "") + edit.after).strip(), name
