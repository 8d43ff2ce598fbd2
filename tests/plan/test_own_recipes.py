"""What users' recipes can say, and what each format means."""

import hashlib

import pytest

from rocmbuild.build import render
from rocmbuild.catalog import _load, load_catalog
from rocmbuild.catalog._no_effect import find_no_effect
from rocmbuild.errors import InputError
from rocmbuild.plan import Request, resolve
from tests.stack import write_files

URL = {"url": "http://127.0.0.1:1/a.tar.gz"}
STEP = {"name": "Make", "run": ["make"]}


def release(version="1.0", **more):
    basics = {"rocm": ["5.7-debian", "6.4.4"], "python": ["3.12"], "sources": {"mine": URL}}
    return {"version": version, **basics, **more}


def framework(**more):
    basics = {"format": 2, "name": "mine", "components": ["mine"], "smoke": "cupy"}
    recipe = basics | {"releases": [release()], "build": [{"steps": [STEP]}]} | more
    return {"frameworks/mine.yaml": {key: one for key, one in recipe.items() if one is not None}}


def fix(**more):
    basics = {"format": 2, "title": "Mine", "component": "mine", "symptom": "-"}
    basics |= {"links": ["https://example.org/"], "changes": [{"build_env": {"A": "b"}}]}
    return {"patches/my-fix/fix.yaml": basics | more}


def extension(folder, name, extends, **more):
    return {f"{folder}/{name}.yaml": {"format": 2, "name": name, "extends": extends, **more}}


@pytest.fixture
def resolved(tmp_path):
    def run(files, **request):
        folder = write_files(tmp_path / f"recipes{len(list(tmp_path.iterdir()))}", files)
        request = {"rocm": "5.7-debian", "gfx": "gfx803", "framework": "mine"} | request
        return resolve(Request(**request), load_catalog([folder]))

    return run


def warned(resolution, *words):
    return any(all(word in one for word in words) for one in resolution.plan.warnings)


def test_a_smoke_test_that_does_not_exist_is_refused(resolved):
    with pytest.raises(InputError, match="'llama', which does not exist"):
        resolved(framework(smoke="llama"))
    assert resolved(framework(smoke="llama"), framework="cupy").plan.framework.name == "cupy"
    with pytest.raises(InputError, match=r"mine.yaml:\d+: there is no file 'gone.py'"):
        resolved(framework(smoke=None, smoke_test={"file": "gone.py", "run": ["{{file}}"]}))
    with pytest.raises(InputError, match="lacks `smoke` or `smoke_test`"):
        resolved(framework(smoke=None))


def test_an_own_smoke_test_takes_the_place_of_an_inherited_one(resolved, tmp_path):
    def app(script):
        own = {"file": "test.py", "run": ["python", "{{file}}", "{{gfx}}"]}
        files = extension("frameworks", "app", "cupy", smoke_test=own)
        return resolved(files | {"frameworks/test.py": script}, framework="app")

    one, other = app("print(1)"), app("print(2)")
    assert one.plan.compile_digest == other.plan.compile_digest
    assert one.plan.digest != other.plan.digest
    context = render(one, tmp_path / "out").parent
    (script,) = (context / "smoke").iterdir()
    command = f'["python", "/opt/rocmbuild/smoke/{script.name}", "gfx803"]'
    assert command in (context / "rocmbuild-smoke").read_text()
    assert not list(context.rglob("_backend_*"))


@pytest.mark.parametrize(
    ("when", "on_debian", "on_amd"),
    [
        ({"rocm": [">=5.5"]}, True, True),
        ({"rocm": ["5.7"]}, True, False),
        ({"rocm": ["<5.7"]}, False, False),
        ({"distro": ["Debian"]}, True, False),
        ({"distro": ["debian-13"], "rocm": [">=5"]}, True, False),
        ({"distro": ["debian-1"]}, False, False),
        ({"distro": ["ubuntu"], "rocm": [">=5"]}, False, True),
    ],
)
def test_scopes_of_format_2(resolved, when, on_debian, on_amd):
    files = framework() | fix(when=when)
    plans = [resolved(files, rocm=rocm, gfx="gfx900").plan for rocm in ("5.7-debian", "6.4.4")]
    assert ["my-fix" in plan.fixes for plan in plans] == [on_debian, on_amd]


def test_a_range_of_format_1_still_misses_a_distribution_and_says_so(resolved):
    result = resolved(framework() | fix(format=1, when={"rocm": [">=5"]}))
    assert result.plan.digest == resolved(framework()).plan.digest
    assert warned(result, "my-fix", "`format: 2` in the fix")

    block = {"when": {"rocm": [">=5"]}, "packages": ["extra"]}
    for format, expected in ((1, ()), (2, ("extra",))):
        spec = resolved(framework(format=format, runtime=[block])).spec
        assert spec.image.stage.packages == expected


@pytest.mark.parametrize("format", [1, 2])
def test_no_fix_for_a_release_vanishes_under_a_suffix(resolved, format):
    stock = {"rocblas": {"targets": ["gfx803"], "not_rebuilt": "it has no source"}}
    stock |= {name: {"targets": ["gfx803"]} for name in ("rocrand", "rocsolver", "rocsparse")}
    files = extension("rocm", "6.4-mine", "6.4.4", format=format, libraries=stock)
    files |= framework(
        releases=[release(rocm=["6.4.4", "6.4-mine"])],
        build=[{"libraries": ["miopen", "rocrand"]}],
    )
    wanted = set(resolved(files, rocm="6.4.4", allow_unsupported=True).plan.fixes)
    mine = resolved(files, rocm="6.4-mine", allow_unsupported=True)
    assert {"rocm-pre-vega", "rocblas-split-workspace"} <= wanted
    assert ("rocm-pre-vega" in mine.plan.fixes) == (format == 2)
    assert [name for name in wanted - set(mine.plan.fixes) if not warned(mine, name)] == []


def test_a_fix_that_cannot_be_applied_is_a_warning(resolved):
    result = resolved(fix(component="rocblas"), framework="cupy")
    assert ("rocblas" in result.plan.rebuild, "my-fix" in result.plan.fixes) == (False, False)
    assert warned(result, "my-fix", "rocblas cannot be rebuilt")
    assert warned(resolved(framework() | fix(), wheels=("mine==1.0",)), "given wheel", "my-fix")
    assert warned(resolved(framework() | fix(changes=[{"args": ["-DX"]}])), "no effect", "-DX")
    absent = fix(component="rocblas", when={"framework": ["mine"]})
    assert warned(resolved(framework() | absent), "my-fix", "has no rocblas")


def test_a_fix_can_take_the_place_of_another(resolved):
    assert "rocm-pre-vega" in resolved(framework()).plan.fixes
    assert "rocm-pre-vega" not in resolved(framework() | fix(replaces=["rocm-pre-vega"])).plan.fixes


def test_a_scoped_component_leaves_other_releases_as_they_were(resolved):
    releases = [release("1.0"), release("2.0", sources={"mine": URL, "audio": URL})]
    audio = {"component": "audio", "libraries": ["rocfft"], "steps": [STEP]}
    files = framework(
        components=["mine", "audio"],
        component_when={"audio": {"version": [">=2"]}},
        releases=releases,
        build=[{"steps": [STEP]}, audio],
    )
    assert [one.name for one in resolved(files).spec.components] == ["mine", "audio"]
    assert resolved(files, framework="mine==1").plan.digest == resolved(framework()).plan.digest
    with pytest.raises(InputError, match="after the first"):
        resolved(framework(component_when={"mine": {}}))


def test_inherited_lists_can_be_replaced(tmp_path):
    def mine(**more):
        files = extension("rocm", "5.7-mine", "5.7-debian", **more)
        return load_catalog([write_files(tmp_path, files)]).rocm["5.7-mine"]

    changes = {"targets": ["gfx803"], "libraries": {"rocblas": {"packages": ["librocblas4"]}}}
    assert mine(**changes).libraries["rocblas"].packages == ("librocblas0", "librocblas4")
    paths = ["targets", "warnings", "libraries.rocblas.packages", "libraries.rccl"]
    recipe = mine(replace=paths, **changes)
    assert (recipe.targets, recipe.warnings) == (("gfx803",), ())
    assert recipe.libraries["rocblas"].packages == ("librocblas4",)
    assert recipe.libraries["rocblas"].dev_packages == ("librocblas-dev",)
    assert "rccl" not in recipe.libraries
    with pytest.raises(InputError, match=r"has no 'libraries\.rocbals\.packages'"):
        mine(replace=["libraries.rocbals.packages"])


@pytest.mark.parametrize("format", [1, 2])
def test_aliases_are_not_inherited(resolved, format):
    files = extension("frameworks", "app", "pytorch", format=format)
    assert resolved(files, rocm=None, framework="torch").plan.framework.name == "pytorch"
    files = extension("frameworks", "pytorch", "pytorch", format=format, aliases=["pt"])
    assert resolved(files, rocm=None, framework="torch").plan.framework.name == "pytorch"


@pytest.mark.parametrize("format", [1, 2])
def test_require_emulation_is_accepted_and_waives_nothing(resolved, format):
    releases = [release("1.0", require_emulation=False)]
    plan = resolved(framework(format=format, require_emulation=False, releases=releases)).plan
    assert (plan.require_emulation, plan.digest) == (True, resolved(framework()).plan.digest)


@pytest.mark.parametrize("format", [1, 2])
def test_a_release_is_not_installed_under_another_name(resolved, format):
    with pytest.raises(InputError, match=r"named 6\.3\.4, but would install ROCm 6\.2\.4"):
        resolved(extension("rocm", "6.3.4", "6.2.4", format=format))
    files = extension("rocm", "6.3.4", "6.2.4", format=format, version="6.3.4")
    files |= framework(releases=[release(rocm=["6.3.4"])])
    spec = resolved(files, rocm="6.3.4", gfx="gfx900").spec
    assert spec.repositories[0].url.endswith("/6.3.4")


NO_EFFECT = {
    "runtime[0].sources": lambda: framework(runtime=[{"sources": {"data": URL}}]),
    "runtime[0].component": lambda: framework(runtime=[{"component": "mine"}]),
    "build[0].component": lambda: framework(build=[{"component": "rocblas"}]),
    "build[0].when.gfx": lambda: framework(build=[{"when": {"gfx": ["gfx830"]}}]),
    "build[0].when.distro": lambda: framework(build=[{"when": {"distro": ["debain"]}}]),
    "build[0].when.rocm_value": lambda: framework(build=[{"when": {"rocm_value": ["tags"]}}]),
    "releases[0].sources.mine.ref": lambda: framework(
        releases=[release(sources={"mine": URL | {"ref": "v1"}})]
    ),
    "releases[0].sources.mine.sha256": lambda: framework(
        releases=[release(sources={"mine": {"git": URL["url"], "ref": "a", "sha256": "0" * 64}})]
    ),
    "build[0].requirements": lambda: extension(
        "rocm", "5.7-debian", "5.7-debian", build=[{"requirements": ["cmake"]}]
    ),
    "build[0].when.python": lambda: extension(
        "libraries", "rocrand", "rocrand", build=[{"when": {"python": ["3.12"]}}]
    ),
    "checks": lambda: fix(checks=[{"files": ["a"], "contains": "b"}]),
    "rebuilds": lambda: fix(rebuilds=["rocblass"]),
    "only_if_rebuilt": lambda: fix(only_if_rebuilt=True),
}


@pytest.mark.parametrize("where", NO_EFFECT)
def test_a_key_without_effect_is_refused_in_format_2_and_a_warning_in_format_1(resolved, where):
    files = NO_EFFECT[where]()
    with pytest.raises(InputError, match=r"\.yaml:\d+: ") as raised:
        resolved(framework() | files)
    assert f"{where} has no effect" in str(raised.value)
    older = {name: content | {"format": 1} for name, content in files.items()}
    assert warned(resolved(framework() | older), f"{where} has no effect")


def test_no_shipped_file_has_a_key_without_effect():
    found = find_no_effect(load_catalog(), _load._shipped_documents())
    assert [f"{document.path}: {finding}" for document, finding in found] == []


def test_a_local_source_counts_by_its_contents(resolved, tmp_path):
    def local(text, path="../app"):
        files = framework(releases=[release(sources={"mine": {"path": path}})])
        return resolved(files | {"app/main.c": text, "app/ci/fix.yaml": "not: a fix"})

    one, same, other = local("a"), local("a"), local("b")
    assert one.plan.compile_digest == same.plan.compile_digest != other.plan.compile_digest
    dockerfile = render(one, tmp_path / "out")
    assert (tmp_path / "out/local/mine/main.c").read_text() == "a"
    assert str(tmp_path) not in dockerfile.read_text()
    with pytest.raises(InputError, match="is not a file or folder"):
        resolved(framework(releases=[release(sources={"mine": {"path": "gone"}})]))


def test_only_the_named_files_of_a_folder_are_source(resolved, tmp_path):
    def local(taken, other, only="src/*.c"):
        files = framework(releases=[release(sources={"mine": {"path": "../app", "only": [only]}})])
        return resolved(files | {"app/src/main.c": taken, "app/src/notes.txt": other})

    first, same, changed = local("a", "a"), local("a", "b"), local("b", "b")
    assert first.plan.digest == same.plan.digest != changed.plan.digest
    render(changed, tmp_path / "out")
    assert [path.name for path in (tmp_path / "out/local/mine").rglob("*")] == ["src", "main.c"]
    with pytest.raises(InputError, match=r"holds no \*\.h"):
        local("a", "a", "*.h")


def test_a_local_archive_is_held_to_its_checksum(resolved):
    source = {"path": "a.tar", "sha256": hashlib.sha256(b"a").hexdigest()}
    files = framework(releases=[release(sources={"mine": source})])
    assert resolved(files | {"frameworks/a.tar": "a"}).local_sources["mine"].name == "a.tar"
    with pytest.raises(InputError, match="is pinned to"):
        resolved(files | {"frameworks/a.tar": "b"})


def test_a_default_command_stays_words_and_replaces_an_inherited_one(resolved, tmp_path):
    files = framework(command=["old"], programs=["mine"])
    files |= extension("frameworks", "app", "mine", command=["mine", 'a "b" $(id)', "{{gfx}}"])
    text = render(resolved(files, framework="app"), tmp_path / "out").read_text()
    assert '\nCMD ["mine", "a \\"b\\" $(id)", "gfx803"]\n' in text
    with pytest.raises(InputError, match="would lack its programs"):
        resolved(files, wheels=("mine==1.0",))


@pytest.mark.parametrize("separator", [",", ", ", ";", " ", "\n"])
def test_lists_of_targets_are_split_alike_in_recipes_and_requests(separator, tmp_path):
    text = separator.join(["gfx803", "GFX900"])
    changes = {"targets": text, "libraries": {"new": {"targets": text}}}
    changes["warnings"] = [{"when": {"gfx": text}, "text": "-"}]
    files = extension("rocm", "5.7-mine", "5.7-debian", replace=["targets"], **changes)
    recipe = load_catalog([write_files(tmp_path, files)]).rocm["5.7-mine"]
    plan = resolve(Request(gfx=text, framework="cupy")).plan
    lists = {
        recipe.targets,
        recipe.libraries["new"].targets,
        recipe.warnings[-1].when.gfx,
        plan.gfx,
    }
    assert lists == {("gfx803", "gfx900")}


def test_an_own_recipe_gets_only_its_own_costs_and_advice(resolved):
    plan = resolved(framework(), gfx="gfx803,gfx900,gfx1010").plan
    assert (plan.alternatives, plan.other_stacks, plan.warnings) == ((), (), ())
    assert plan.needs.cpu_hours < 0.5
    assert [reason.value for reason in plan.reasons if reason.about == "cost"] == ["mine"]
    estimated = resolved(framework(cpu_hours=2), gfx="gfx803,gfx900,gfx1010").plan
    assert estimated.needs.cpu_hours == pytest.approx(plan.needs.cpu_hours + 6)
    assert "cost" not in [reason.about for reason in estimated.reasons]


@pytest.mark.parametrize(("format", "aliases"), [(1, ("a", "b", "c")), (2, ("c",))])
def test_format_1_inherits_the_aliases_of_an_abstract_recipe(tmp_path, format, aliases):
    files = {"frameworks/top.yaml": {"format": 2, "name": "top", "abstract": True, "aliases": "a"}}
    files |= extension("frameworks", "base", "top", format=1, abstract=True, aliases="b")
    files |= framework(format=format, extends="base", aliases="c")
    assert load_catalog([write_files(tmp_path, files)]).frameworks["mine"].aliases == aliases


def test_a_scope_can_leave_out_one_rocm_recipe(resolved):
    files = framework() | fix(when={"rocm": [">=5"], "except_rocm": ["5.7-debian"]})
    assert "my-fix" in resolved(files, rocm="6.4.4", gfx="gfx900").plan.fixes
    assert "my-fix" not in resolved(files).plan.fixes
    assert not warned(resolved(files), "my-fix")
