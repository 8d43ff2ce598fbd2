"""Define the recipe formats. schemas/ and docs/recipe-reference.md are generated from these
models."""

from typing import Annotated, Literal

from msgspec import Meta

from rocmbuild._yaml import ANY_CASE, Line, Model, Name, Word
from rocmbuild.catalog._scope import Scope
from rocmbuild.catalog._tables import Gfx
from rocmbuild.catalog._target import TARGET_LIST


def _text(pattern: str, description: str) -> Meta:
    return Meta(pattern=rf"^(?:{pattern})$(?!\n)", description=description)


Version = Annotated[str, _text(r"\d+(\.\d+){0,3}", "a version such as 5.7.1")]
PythonVersion = Annotated[str, _text(r"3\.\d{1,2}", "a Python version such as 3.10")]
Package = Annotated[str, ANY_CASE, _text(r"[a-z0-9][a-z0-9.+=:~*{}_-]*", "a package name")]
Requirement = Annotated[str, _text(r"[A-Za-z0-9][ -~]*", "a pip requirement")]
Variable = Annotated[str, _text(r"[A-Za-z_][A-Za-z0-9_]*", "the name of a variable")]
Folder = Annotated[str, _text(r"(\{\{prefix\}\}|/[\w.+{}-]+)(/[\w.+{}-]+)*", "an absolute path")]
Url = Annotated[str, _text(r"https?://[!-~]+", "an http or https address")]
Sha256 = Annotated[str, ANY_CASE, _text(r"[0-9a-f]{64}", "a SHA-256 checksum")]
Revision = Annotated[str, _text(r"[\w{][\w./{}+-]*", "a commit, tag or branch")]
Program = Annotated[str, _text(r"[A-Za-z0-9][A-Za-z0-9._+-]*", "the name of a program")]
StockTarget = Annotated[
    str,
    ANY_CASE,
    TARGET_LIST,
    _text(r"gfx[0-9a-f]+(:[a-z]+[+-])*", "a target such as gfx906:xnack-"),
]
Words = Annotated[tuple[Word, ...], Meta(min_length=1)]


class Note(Model, frozen=True, kw_only=True):
    """A warning, a refusal, a wrong result or an install note."""

    when: Scope = Scope()
    """The builds that it is for."""
    text: Line
    """What the user is told."""


class Lookup(Model, frozen=True, kw_only=True):
    """A value that an earlier source holds, such as the Bazel version that it asks for."""

    file: Line
    """The file to read, as `SOURCE/PATH`."""
    pattern: Line = r"(\S+)"
    """A regular expression whose first group is the value."""
    default: Line = ""
    """The value where the file has none. With `sha256`, any other value stops the build."""


class Packaging(Model, frozen=True, kw_only=True):
    """The second archive of a source package, which holds its `debian` folder."""

    file: Line
    """Its name, such as `hello_2.10-5.debian.tar.xz`."""
    sha256: Sha256
    """Its checksum."""


class Source(Model, frozen=True, kw_only=True, omit_defaults=True):
    """What is put in `/src/NAME`. Exactly one of `url`, `git`, `pypi`, `apt` and `path` says where
    it comes from."""

    url: Url | None = None
    """The address of an archive or a program."""
    fallback_url: Url | None = None
    """A second address of the same file, for when `url` or `apt` fails. It needs `sha256`. With
    it, `apt` looks in the pool of `main`, so the file may be another suite's."""
    git: Url | None = None
    """A git repository. It needs `commit` or `ref`."""
    pypi: Name | None = None
    """A PyPI project. It needs `file` and `sha256`."""
    apt: Name | None = None
    """A source package of the base image's distribution. It needs `file` and `sha256`."""
    path: Line | None = None
    """A folder or an archive on this machine; a relative path starts at the recipe's folder, and
    `rocmbuild:kernels` is that folder of rocmbuild's own. Its contents count in the digests, and
    its place does not."""
    only: tuple[Line, ...] = ()
    """Globs of the files that are taken from the folder in `path`; by default all."""
    file: Line | None = None
    """Which file of the PyPI project or the source package."""
    sha256: Sha256 | None = None
    """The file's checksum. Without one a download is never cached, and the record holds the one
    that was found."""
    commit: Revision | None = None
    """A git commit. A short hash is resolved once and recorded."""
    ref: Revision | None = None
    """A git tag or branch, which is resolved once and recorded."""
    submodules: bool = False
    """Whether git's submodules are fetched too."""
    unpack: bool = True
    """With `false`, the file is a program, and becomes `/src/NAME/NAME`."""
    subfolder: Line | None = None
    """Keeps only this folder of the source."""
    lookup: Lookup | None = None
    """Finds the value of `{{lookup}}`, for `url`, `commit` and `ref`."""
    packaging: Packaging | None = None
    """For `apt`: unpacks the package's `debian` folder into the source, and applies
    `debian/patches/series` where it has one."""
    series: Line | None = None
    """A quilt series inside the source. Its patches are applied in order, before any fix."""
    skip_patches: tuple[Line, ...] = ()
    """Patches of the series to leave out. A name that is not in it stops the build."""

    def __post_init__(self) -> None:
        places = (self.url, self.git, self.pypi, self.apt, self.path)
        if sum(place is not None for place in places) != 1:
            raise ValueError("a source takes exactly one of url, git, pypi, apt and path")
        if self.path == "":
            raise ValueError("a source's path cannot be empty")
        if self.only and not self.path:
            raise ValueError("only is for a path")
        if (self.pypi or self.apt) and not (self.file and self.sha256):
            raise ValueError("a pypi or apt source needs its file and its sha256")
        if self.fallback_url and (self.lookup or not self.sha256 or not (self.url or self.apt)):
            raise ValueError("fallback_url needs url or apt, and sha256, and takes no lookup")
        if self.git and bool(self.commit) == bool(self.ref):
            raise ValueError("a git source takes either a commit or a ref")
        if self.packaging and not self.apt:
            raise ValueError("only an apt source has packaging")
        if self.skip_patches and not (self.packaging or self.series):
            raise ValueError("skip_patches needs packaging or a series")


class Progress(Model, frozen=True, kw_only=True):
    """How to show the progress of a tool that does not count. It is in no digest or cache key."""

    pattern: Line
    """An extended regular expression for the lines of output that are counted."""
    total: Annotated[int, Meta(ge=1)]
    """How many such lines the whole step prints."""


class Step(Model, frozen=True, kw_only=True, omit_defaults=True):
    """One command."""

    name: Line
    """Its title in progress and logs."""
    run: Words
    """The program and its arguments. No shell reads them."""
    file: Line | None = None
    """A script in or below the folder of this file, which `{{file}}` then stands for."""
    progress: Progress | None = None
    """Counts lines of output. Ninja's, make's and Bazel's own counts are read without it."""


class SmokeTest(Model, frozen=True, kw_only=True):
    """A framework's own smoke test. It exits with 0 if the GPU computed correctly, with 3 if it
    found no GPU, and with anything else if it failed."""

    run: Words
    """The program and its arguments. No shell reads them."""
    file: Line | None = None
    """A script in or below the recipe's folder, which is copied into the image. `{{file}}` stands
    for it."""


class Block(Model, frozen=True, kw_only=True):
    """Part of a stage. The blocks whose `when` matches are added up, in order."""

    when: Scope = Scope()
    """The builds that it is for."""
    component: Name | None = None
    """In a framework's `build`: which of its `components` the block is for; by default the
    first."""
    libraries: tuple[Name, ...] = ()
    """The ROCm libraries that are needed, by their keys in the ROCm recipe. Not in a ROCm recipe's
    own `build` and `runtime`."""
    sources: dict[Name, Source] = {}
    """Sources by name. Only where something is compiled: not in `runtime`, nor in a ROCm recipe's
    `build`."""
    packages: tuple[Package, ...] = ()
    """Packages for apt to install."""
    requirements: tuple[Requirement, ...] = ()
    """Requirements for pip to install. Not in a ROCm recipe's `build` and `runtime`."""
    env: dict[Variable, Line] = {}
    """Variables. A later block's value replaces an earlier one's."""
    args: tuple[Word, ...] = ()
    """Words that `"{{args}}"` stands for in the stage's steps."""
    steps: tuple[Step, ...] = ()
    """Commands. Those of a framework's `runtime` are checks: they run as a user who is not root."""
    fetch_steps: tuple[Step, ...] = ()
    """What `rocmbuild fetch` runs in place of a compile's `steps`: commands that download all that
    those would, and compile nothing."""
    shard_steps: tuple[Step, ...] = ()
    """What `--compile-shard I/N` runs in place of the `steps` of a framework's first component:
    commands that compile the share `{{shard}}` into the compiler cache."""
    wheel_requirements: tuple[Requirement, ...] = ()
    """In a framework's `runtime`: what its wheels require, which `rocmbuild fetch` must know
    without compiling them."""


class Recipe(Model, frozen=True, kw_only=True):
    format: Literal[1, 2]
    """The version of the file's format. Write 2; [format 1](recipes.md#formats) is still read."""
    name: Name
    """Its name. A recipe of a shipped name replaces the shipped one, unless it extends it."""
    extends: Name | None = None
    """The recipe that it inherits from: mappings merge by key, lists are appended, and other values
    are replaced. A recipe that extends its own name amends it."""
    replace: tuple[Line, ...] = ()
    """Inherited lists and mappings that this file's own replace, such as `targets` or
    `libraries.rocblas.packages`. One that the file leaves out becomes empty."""
    abstract: bool = False
    """Whether it can only be extended."""
    title: Line = ""
    """Its name in messages."""
    warnings: tuple[Note, ...] = ()
    """What `plan` warns of. A library's count only where it is rebuilt."""
    refusals: tuple[Note, ...] = ()
    """Builds that cannot work, and why. A library's count only where it would be rebuilt."""
    wrong_results: tuple[Note, ...] = ()
    """Builds that run and are known to compute wrongly, and what goes wrong. They are refused. A
    library's count wherever it is loaded."""
    values: dict[Name, Line] = {}
    """Texts that `{{values.NAME}}` stands for."""
    build: tuple[Block, ...] = ()
    """In a ROCm recipe, the compiler's stage; otherwise the compile."""


class BaseImage(Model, frozen=True, kw_only=True):
    """The image that a build starts from."""

    image: Annotated[str, _text(r"[a-z0-9][\w.:/@-]*", "an image name")]
    """Its name. It must be Debian, Ubuntu or one made from them."""
    python: PythonVersion
    """The Python that it has. Any other comes from conda-forge."""
    distro: Name | None = None
    """What scopes call it, such as `ubuntu-22.04`; by default the image's name and tag."""
    bootstrap: Name | None = None
    """The Debian suite from which `rocmbuild setup` can make it."""
    installer_python: Name = "python3"
    """The package of a Python from 3.8 on, for conda's installer."""

    @property
    def distribution(self) -> str:
        last = self.image.partition("@")[0].rpartition("/")[2]
        return self.distro or last.lower().replace(":", "-")


class Repository(Model, frozen=True, kw_only=True):
    """An apt repository."""

    url: Url
    """Its address."""
    suite: Line
    """Its suite, such as `jammy`."""
    components: tuple[Name, ...] = ("main",)
    """Its components."""
    key: Url
    """The address of its signing key."""
    fingerprint: Annotated[str, ANY_CASE, _text(r"[0-9a-f]{40}", "a key's fingerprint")]
    """The only key that is trusted."""
    pin: Line | None = None
    """An apt pin that makes its packages win over the distribution's."""


class StockLibrary(Model, frozen=True, kw_only=True):
    """A library as the ROCm release ships it."""

    version: Version | None = None
    """Its version, where that is not the release's."""
    packages: tuple[Package, ...] = ()
    """The packages that an image needs."""
    dev_packages: tuple[Package, ...] = ()
    """The packages that a compile needs as well."""
    needs: tuple[Name, ...] = ()
    """The libraries that its packages bring along."""
    targets: tuple[StockTarget, ...] = ()
    """The targets that it holds code for; none if it has no GPU code. It is rebuilt for others."""
    inferred: bool = False
    """Whether `targets` was inferred, and not read from the real package."""
    source: Source | None = None
    """The source for a rebuild, in place of the library recipe's."""
    not_rebuilt: Line = ""
    """Why it cannot be rebuilt. It is not inherited where a `source` is given."""
    never_launched: Line = ""
    """Why it may lack the card: no framework starts its kernels."""


class Slimming(Model, frozen=True, kw_only=True):
    """How an image is [slimmed](architecture.md#slimming)."""

    roots: tuple[Folder, ...] = ()
    """The folders in which other GPUs' code is removed."""
    drop: tuple[Line, ...] = ()
    """Globs of files that are removed as well."""
    keep: tuple[Line, ...] = ()
    """Globs of files that stay."""


class HostFolder(Model, frozen=True, kw_only=True):
    """A folder of ROCm that a variable can move. Where a fix changes a file in it, the
    [wheels](using.md#wheels-without-the-image) carry a copy, and their import sets the variable."""

    folder: Line
    """A glob of the folder, below ROCm's prefix."""
    variable: Variable
    """The variable that names it."""
    whole: Line = "."
    """The part of the folder that is copied."""
    is_list: bool = False
    """Whether the variable is a list of folders, in front of which the copy is put."""


class Preflight(Model, frozen=True, kw_only=True):
    """What is [tried before a long compile](building.md#before-a-long-compile). It is in no
    digest."""

    program: Step
    """Compiles a small program to `{{out}}/preflight`. That exits with 0 if the GPU computed
    correctly, with 3 if it found no GPU, and with anything else if it failed."""
    from_cpu_hours: Annotated[float, Meta(ge=0)] = 1.5
    """Builds that are estimated to take less go without."""


class Rocm(Recipe, frozen=True, kw_only=True):
    """A ROCm release: `rocm/NAME.yaml`. With what it inherits, it needs `version`, `prefix`, `base`
    and `targets`."""

    version: Version | None = None
    """The release that it installs. A name that starts with a version must agree with it."""
    prefix: Folder | None = None
    """The folder that ROCm is installed in."""
    base: BaseImage | None = None
    """The image that builds start from."""
    repositories: tuple[Repository, ...] = ()
    """The apt repositories that hold its packages."""
    targets: tuple[Gfx, ...] = ()
    """What its compiler and its runtime can serve."""
    has_override: bool | None = None
    """With `false`, its runtime does not know `HSA_OVERRIDE_GFX_VERSION`."""
    libraries: dict[Name, StockLibrary] = {}
    """Its libraries, by the names that blocks and fixes use."""
    runtime: tuple[Block, ...] = ()
    """What both the compiler's stage and the image start from."""
    compiler_cache: tuple[Block, ...] = ()
    """Blocks that come first in each compile with `uses_compiler_cache`."""
    preflight: Preflight | None = None
    """The trial of the installed ROCm. Without one, nothing is tried or fetched ahead."""
    host_folders: tuple[HostFolder, ...] = ()
    """Folders that wheels can bring their own copy of."""
    install_notes: tuple[Note, ...] = ()
    """What `INSTALL.txt` says about this release."""
    slim: Slimming = Slimming()
    """What is removed from images."""
    disk_gb: Annotated[int, Meta(ge=1)] | None = None
    """An estimate of the disk that its stages take."""


class Buildable(Recipe, frozen=True, kw_only=True):
    uses_compiler_cache: bool | None = None
    """Whether the ROCm recipe's `compiler_cache` blocks come first."""
    job_memory_gb: Annotated[float, Meta(gt=0)] | None = None
    """An estimate of the memory that one compile job takes; by default 2."""
    disk_gb: Annotated[int, Meta(ge=1)] | None = None
    """An estimate of the disk that its compile takes."""
    cpu_hours: Annotated[float, Meta(gt=0)] | None = None
    """An estimate of the CPU time of its compile for one target. Without it a library counts as 1,
    and a framework is left out of the plan's figure."""


class Library(Buildable, frozen=True, kw_only=True):
    """How a ROCm library is rebuilt: `libraries/NAME.yaml`. It installs under `{{out}}` as under
    `/`."""

    file: Annotated[str, _text(r"lib[\w+-]+\.so", "a name such as librocrand.so")] | None = None
    """Its shared object. A recipe needs it, or must inherit it."""
    replaces: tuple[Line, ...] = ()
    """Globs of the data folders, below ROCm's prefix, that a rebuild replaces."""
    compiler: bool | None = None
    """Whether it is part of the compiler. Every build on a ROCm that lists it then has it. It is
    rebuilt first, once for all targets, and all else is compiled with it."""
    overlay: bool | None = None
    """Whether it stands in front of the release's copy, which it needs and which stays. It has the
    same soname, and a higher version in its file's name."""
    own: bool | None = None
    """Whether it is not part of ROCm, so that every build that needs it compiles it."""


class Prebuilt(Model, frozen=True, kw_only=True):
    """An existing wheel, which `plan` suggests where it would do."""

    requirement: Requirement
    """What to give to `--wheel`."""
    targets: tuple[Gfx, ...]
    """The targets that it holds code for and accepts."""
    python: tuple[PythonVersion, ...] = ()
    """The Pythons that it exists for; by default all of the release's."""


class Measured(Model, frozen=True, kw_only=True):
    """What a whole first build for one target has taken. It stands in place of the estimates."""

    disk_gb: Annotated[int, Meta(ge=1)]
    """The engine's disk, ROCm's layers and the caches included."""
    cpu_hours: Annotated[float, Meta(gt=0)]
    """The CPU time of all steps."""


class Release(Model, frozen=True, kw_only=True):
    """One version of a framework."""

    version: Version
    """Its version."""
    rocm: Annotated[tuple[Name, ...], Meta(min_length=1)]
    """The names of the ROCm recipes that it goes with."""
    python: Annotated[tuple[PythonVersion, ...], Meta(min_length=1)]
    """The Pythons that it takes."""
    inferred: Line = ""
    """Why the pairing is only inferred. It is a warning, and counts against the release."""
    sources: dict[Name, Source] = {}
    """Its sources: one named for each component, and any others."""
    values: dict[Name, Line] = {}
    """Texts that `{{values.NAME}}` stands for, in place of the recipe's."""
    prebuilt: Prebuilt | None = None
    """An existing wheel of this release."""
    measured: Measured | None = None
    """What its build has taken."""
    priority: int | None = None
    """The framework's `priority`, for this release alone. It counts only where no framework is
    named."""


class Framework(Buildable, frozen=True, kw_only=True):
    """A framework: `frameworks/NAME.yaml`. With what it inherits, it needs `components`,
    `releases`, and `smoke` or `smoke_test`."""

    aliases: tuple[Name, ...] = ()
    """Other names for `--framework`. A recipe of another name does not inherit them."""
    priority: int | None = None
    """Its rank as the default framework among those with an equal record, the lowest first; by
    default 100."""
    components: tuple[Name, ...] = ()
    """What is compiled, in order. Each starts in `/src/NAME`, with the earlier ones' wheels
    installed, and leaves its wheel in `{{out}}`."""
    component_when: dict[Name, Scope] = {}
    """The builds that have a component, for any but the first. Elsewhere its blocks, sources and
    fixes are left out."""
    programs: tuple[Program, ...] = ()
    """Programs that the compile installs in `{{programs}}/bin`. That whole folder goes into the
    image and into an archive beside the wheels, and components then need not make wheels."""
    command: tuple[Word, ...] = ()
    """The image's default command, in place of any inherited one; by default `bash`."""
    provides: tuple[Name, ...] = ()
    """Distributions that its wheels stand in for."""
    rivals: tuple[Name, ...] = ()
    """Distributions that pip must not install over it."""
    gpu_wheel: Name | None = None
    """The distribution whose wheel [carries the fixes to ROCm](using.md#wheels-without-the-image);
    by default the largest."""
    install_notes: tuple[Note, ...] = ()
    """What `INSTALL.txt` tells those who install the wheels without the image."""
    smoke: Name | None = None
    """Which of rocmbuild's MNIST tests it runs: `cupy`, `pytorch` or `tensorflow`."""
    smoke_test: SmokeTest | None = None
    """Its own smoke test, in place of `smoke`."""
    full_check: Line | None = None
    """A folder in or below the recipe's, with the [cases](recipes.md#the-full-check) of
    `smoke --full`. It is in no digest."""
    releases: tuple[Release, ...] = ()
    """Its versions. Of two that fit equally, the later wins."""
    runtime: tuple[Block, ...] = ()
    """What the image needs beside the wheels, and its checks."""

    def __post_init__(self) -> None:
        if self.smoke and self.smoke_test:
            raise ValueError("a framework takes either smoke or smoke_test")
