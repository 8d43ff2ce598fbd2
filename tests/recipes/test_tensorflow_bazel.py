"""The recipe's two scripts with a real Bazel: on TensorFlow 2.14's real configure, and on a small
workspace that downloads over TLS and compiles behind Bazel's back, as TensorFlow does."""

import hashlib
import io
import os
import re
import shutil
import ssl
import subprocess
import sys
import tarfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from rocmbuild._files import sha256_of
from rocmbuild._paths import DATA
from rocmbuild._secrets import Secrets
from rocmbuild.offline import OfflineFolder, Proxy
from tests.conda import conda_package
from tests.recipes.test_clamp import KEEP_CLAMP, llvm_12
from tests.recipes.test_tensorflow_upstream import MOVED, admitted, apply_fixes, configure, resolved
from tests.recipes.upstream import apply_fix, unpack
from tests.rehearsal.server import Server
from tests.stack import write_files

pytestmark = [pytest.mark.network, pytest.mark.long]

TARBALL = "tensorflow_2.14.1+dfsg.orig.tar.xz"
LLVM = "llvm-toolchain-14_14.0.6.orig.tar.xz"
RULES = """
def _fetch(ctx):
    ctx.download_and_extract(ctx.attr.url, sha256 = ctx.attr.sha256)
    ctx.file("BUILD", 'exports_files(["text"])')
fetch = repository_rule(_fetch, attrs = {"url": attr.string(), "sha256": attr.string()})

def _run(ctx):
    out = ctx.actions.declare_file(ctx.attr.out)
    command = "{ %s; } > %s" % (ctx.attr.command, out.path)
    ctx.actions.run_shell(outputs = [out], inputs = ctx.files.srcs, command = command,
                          use_default_shell_env = True)
    return [DefaultInfo(files = depset([out]))]
run = rule(_run, attrs = {
    "out": attr.string(), "command": attr.string(), "srcs": attr.label_list(allow_files = True)})
"""
BUILD = """
load("//:rules.bzl", "run")
run(name = "kernel", out = "kernel.o", srcs = ["@icu//:text"],
    command = "echo kernel >> {root}/ran; cat {root}/rocm/bin/target.lst")
run(name = "wheel", out = "wheel_house/t.whl", srcs = [":kernel"],
    command = "test ! -e {root}/kill || exit 137; cat bazel-out/*/bin/*/*/*/kernel.o")
"""
# Stand-ins for what Bazel would download before it looks for a compiler.
RULE_SETS = {
    "rule_sets/WORKSPACE": "",
    "rule_sets/cc/BUILD": "",
    "rule_sets/java/BUILD": "",
    "rule_sets/cc/defs.bzl": "\n".join(
        f"{rule} = native.{rule}"
        for rule in ("cc_binary", "cc_import", "cc_library", "cc_toolchain", "cc_toolchain_suite")
    ),
    "rule_sets/java/defs.bzl": "\n".join(
        f"{rule} = native.{rule}" for rule in ("java_import", "java_runtime", "java_toolchain")
    ),
}


@pytest.fixture(scope="module", params=["4.2.2", "6.5.0"])
def bazel(request, downloads):
    return conda_package(downloads, f"bazel =={request.param}")


@pytest.fixture
def project(tmp_path, bazel):
    return Project(tmp_path, bazel)


@pytest.fixture
def server(tmp_path):
    certificate = tmp_path / "certificate.pem"
    new = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext"
    names = ["subjectAltName=IP:127.0.0.1", "-keyout", tmp_path / "key", "-out", certificate]
    subprocess.run([*new.split(), *names], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, tmp_path / "key")
    with Server(tmp_path / "site", tls) as server:
        with tarfile.open(server.root / "icu.tar", "w") as archive:
            archive.addfile(tarfile.TarInfo("text"), io.BytesIO())
        server.sha256 = sha256_of(server.root / "icu.tar")
        yield server


class Project:
    def __init__(self, root, bazel):
        self.root, self.tree = root, root / "tree"
        (package := self.tree / "tensorflow/tools/pip_package").mkdir(parents=True)
        (package / "BUILD").write_text(BUILD.format(root=root))
        (self.tree / "BUILD").touch()
        (self.tree / "rules.bzl").write_text(RULES)
        # conda-forge's Bazel does not find its own libraries once it is unpacked elsewhere.
        settings = f"build --spawn_strategy=standalone --action_env=LD_LIBRARY_PATH={bazel}/lib"
        (self.tree / ".bazelrc").write_text(settings)
        (root / "rocm/bin").mkdir(parents=True)
        self.environment = {
            **os.environ,
            "PATH": f"{bazel}/bin:{os.environ['PATH']}",
            "CONDA_PREFIX": str(bazel),
            "ROCM_PATH": str(root / "rocm"),
            "BAZEL_CACHE": str(root / "cache"),
            "TMPDIR": str(root),
            "SSL_CERT_FILE": str(root / "certificate.pem"),
        }

    def depend_on(self, url, sha256):
        line = f'fetch(name = "icu", url = "{url}", sha256 = "{sha256}")'
        (self.tree / "WORKSPACE").write_text(f'load("//:rules.bzl", "fetch")\n{line}\n')

    def compile(self, gfx="gfx803", mode=(), **settings):
        """The wheel's content, or what a failed build printed."""
        (self.root / "rocm/bin/target.lst").write_text(gfx)
        script = DATA / "recipes/frameworks/tensorflow/compile.py"
        flags = ["--jobs=1", "--local_ram_resources=500", "//tensorflow/tools/pip_package:wheel"]
        done = subprocess.run(
            [sys.executable, script, self.root / "out", *mode, *flags],
            cwd=self.tree,
            env={**self.environment, "HCC_AMDGPU_TARGET": gfx, **settings},
            capture_output=True,
            text=True,
        )
        assert not (self.root / "rocmbuild-bazel").exists()
        if done.returncode:
            print(done.stdout, done.stderr)
            return done.stdout + done.stderr
        return done.stdout if mode else (self.root / "out/t.whl").read_text()

    @property
    def compiles(self):
        return len((self.root / "ran").read_text().split())


def test_the_cache_resumes_a_build_and_never_mixes_targets(project, server):
    project.depend_on(f"{server.url}/icu.tar", server.sha256)
    (project.root / "kill").touch()
    assert "t.whl failed" in project.compile()
    (project.root / "kill").unlink()
    (server.root / "icu.tar").unlink()
    assert (project.compile(), project.compiles) == ("gfx803", 1)
    assert (project.compile("gfx900"), project.compiles) == ("gfx900", 2)

    header = project.root / "rocm/hip/include/math.h"
    header.parent.mkdir(parents=True)
    header.write_text("mended")
    assert (project.compile(), project.compiles) == ("gfx803", 3)

    write_files(project.root, {"rocm/llvm/bin/clang": "edited"})
    assert (project.compile(), project.compiles) == ("gfx803", 4)


LLVM_RULES = """
def _llvm(ctx):
    ctx.template("llvm/lib/Target/AMDGPU/SIFoldOperands.cpp", Label("//:fold.cpp"))
    ctx.patch(Label("//third_party/llvm:macos_build_fix.patch"), strip = 1)
    ctx.template("llvm/llc", Label("//:llc"))
    ctx.file("llvm/BUILD", 'exports_files(["llc"])')
    ctx.execute(["cp", "llvm/lib/Target/AMDGPU/SIFoldOperands.cpp", "%s"])
llvm = repository_rule(_llvm)
"""
# It stands for TensorFlow's own patch, which must still apply behind ours.
THEIRS = """\
diff --git a/llvm/lib/Target/AMDGPU/SIFoldOperands.cpp b/llvm/lib/Target/AMDGPU/SIFoldOperands.cpp
--- a/llvm/lib/Target/AMDGPU/SIFoldOperands.cpp
+++ b/llvm/lib/Target/AMDGPU/SIFoldOperands.cpp
@@ -1,1 +1,1 @@
-// before
+// after
"""


@pytest.mark.docker
def test_the_clamp_is_patched_into_llvm_and_checked_before_the_compile(
    project, server, downloads, base_image, tmp_path
):
    name = "llvm/lib/Target/AMDGPU/SIFoldOperands.cpp"
    source = unpack(downloads, base_image, LLVM, tmp_path / "source", name) / name
    project.depend_on(f"{server.url}/icu.tar", server.sha256)
    workspace = (project.tree / "WORKSPACE").read_text()
    files = {
        "WORKSPACE": f'{workspace}load("//:llvm.bzl", "llvm")\nllvm(name = "llvm-project")\n',
        "llvm.bzl": LLVM_RULES % (tmp_path / "patched.cpp"),
        # TensorFlow's revisions have the line elsewhere.
        "fold.cpp": "// before\n" + "\n" * 9 + source.read_text(),
        "third_party/llvm/BUILD": "",
        "third_party/llvm/macos_build_fix.patch": THEIRS,
        "third_party/llvm/workspace.bzl": '"//third_party/llvm:macos_build_fix.patch"',
    }
    spec = resolved("2.8", "gfx803")
    apply_fix(spec, "tensorflow-llvm-clamp", write_files(project.tree, files | RULE_SETS))
    with (project.tree / ".bazelrc").open("a") as settings:
        for rules in ("rules_cc", "rules_java"):
            settings.write(f"\nbuild --override_repository={rules}={project.tree}/rule_sets")

    def compile_with(llc):
        (project.tree / "llc").write_text(f'#!/bin/sh\nexec {llc} "$@"\n')
        return project.compile(BAZEL_CHECKS=spec.components[0].stage.env["BAZEL_CHECKS"])

    # Bazel would take hours for LLVM, so real ones with and without the fault take its place.
    assert "error: LLVM drops the clamp" in compile_with(llvm_12(downloads, tmp_path) / "bin/llc")
    assert not (tmp_path / "ran").exists()
    patched = (tmp_path / "patched.cpp").read_text()
    assert patched.startswith("// after")
    assert patched.count("LQR_Dead || TII.hasModifiersSet(*MI, AMDGPU::OpName::clamp)") == 1
    KEEP_CLAMP["edit"](tmp_path / "llvm/lib/libLLVM-12.so")
    assert compile_with(f"env {tmp_path}/llvm/bin/llc") == "gfx803"


def test_mirrors_and_the_users_certificates_reach_bazel(project, server):
    project.depend_on("https://127.0.0.1:1/archive/icu.tar", server.sha256)
    mirrors = f"pypi http://127.0.0.1:1\nhttps://127.0.0.1:1/archive {server.url}"
    system = "/etc/ssl/certs/ca-certificates.crt"
    assert "certification path" in project.compile(ROCMBUILD_MIRRORS=mirrors, SSL_CERT_FILE=system)
    assert project.compile(ROCMBUILD_MIRRORS=mirrors) == "gfx803"


def test_without_building_it_downloads_through_the_recording_proxy(project, server, tmp_path):
    folder, secrets = OfflineFolder(tmp_path / "fetched"), Secrets([])
    project.depend_on(f"{server.url}/icu.tar", server.sha256)

    def through(proxy, mode=()):
        (tmp_path / "proxy.pem").write_bytes(proxy.certificate)
        settings = {"SSL_CERT_FILE": str(tmp_path / "proxy.pem"), "no_proxy": "", "NO_PROXY": ""}
        return project.compile(mode=mode, https_proxy=proxy.url, **settings)

    with folder.filling():
        with pytest.MonkeyPatch.context() as patch, Proxy(folder, secrets) as recording:
            patch.setenv("SSL_CERT_FILE", str(tmp_path / "certificate.pem"))
            through(recording, ["--nobuild"])
        assert not (tmp_path / "ran").exists()
        (server.root / "icu.tar").unlink()
        shutil.rmtree(tmp_path / "cache")
        with Proxy(folder, secrets, recording.answers) as replaying:
            assert through(replaying) == "gfx803"


def test_shards_compile_each_library_once_and_the_last_job_none(project, server):
    project.depend_on(f"{server.url}/icu.tar", server.sha256)
    package = project.tree / "tensorflow/tools/pip_package"
    libraries = "".join(f'cc_library(name = "{name}", srcs = ["{name}.c"])\n' for name in "abc")
    text = (package / "BUILD").read_text().replace('[":kernel"]', '[":kernel", ":a", ":b", ":c"]')
    write_files(package, {"BUILD": text + libraries} | {f"{name}.c": "int x;" for name in "abc"})
    write_files(project.tree, RULE_SETS)
    with (project.tree / "WORKSPACE").open("a") as workspace:
        for name in ("rules_cc", "rules_java"):
            print(f'local_repository(name = "{name}", path = "rule_sets")', file=workspace)

    def cached_objects():
        files = (path for path in (project.root / "cache/objects").rglob("*") if path.is_file())
        return sum(
            path.read_bytes()[:4] == b"\x7fELF" and path.read_bytes()[16] == 1 for path in files
        )

    project.compile(mode=["--shard=1/2"])
    first = cached_objects()
    project.compile(mode=["--shard=2/2"])
    both = cached_objects()
    assert project.compile() == "gfx803"
    assert 0 < first < both == cached_objects()


def test_only_a_known_repacking_is_accepted(project, server):
    old = hashlib.sha256(b"as it was first packed").hexdigest()
    project.depend_on(f"{server.url}/icu.tar", old)
    assert "Checksum was" in project.compile(BAZEL_REPACKED=f"{old}={'0' * 64}")
    assert project.compile(BAZEL_REPACKED=f"{old}={server.sha256}") == "gfx803"


@pytest.mark.docker
def test_bazel_is_told_of_the_moved_headers(base_image, downloads, tmp_path):
    name = "third_party/gpus/rocm_configure.bzl"
    unpack(downloads, base_image, TARBALL, tmp_path, name)

    def declared(header):
        # This much of Starlark is Python too.
        function = re.search(
            r"(?ms)^def _rocm_include_path.*?^(?=def)", (tmp_path / name).read_text()
        )
        scope = {"realpath": lambda _context, path, _bash: path}
        exec(function[0], scope)
        config = SimpleNamespace(rocm_toolkit_path="/rocm", rocm_version_number="60204")
        return any(
            map(Path(header).is_relative_to, scope["_rocm_include_path"](None, config, None))
        )

    moved = "/rocm/lib/llvm/lib/clang/18/include/stddef.h"
    assert not declared(moved)
    apply_fix(resolved("2.16", "gfx900"), "tensorflow-clang-headers", tmp_path)
    assert declared(moved)


@pytest.mark.docker
def test_the_real_configure_of_2_14(base_image, downloads, tmp_path, monkeypatch):
    tree = unpack(downloads, base_image, TARBALL, tmp_path / "tensorflow", "*")
    spec = resolved("2.14", "gfx803,gfx1030", rocm="6", cpu_level="v2", allow_unsupported=True)
    apply_fixes(spec, tree, "tensorflow")
    assert {"gfx803", "gfx1030"} <= admitted(tree / MOVED)

    bazel = conda_package(downloads, "bazel ==6.5.0")
    monkeypatch.setenv("CONDA_PREFIX", str(bazel))
    launcher = tmp_path / "launcher"
    launcher.write_text(f'#!/bin/sh\nexec {bazel}/bin/bazel "$@"\n')
    launcher.chmod(0o755)
    done = configure(spec, tree, tmp_path, launcher)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "You have bazel 6.5.0" in done.stdout
    # Every question has its answer in the recipe.
    assert not [line for line in done.stdout.splitlines() if "[y/N]" in line or "Please" in line]
    settings = (tree / ".tf_configure.bazelrc").read_text().splitlines()
    assert "build --config=rocm" in settings
    assert f'build --action_env ROCM_PATH="{tmp_path}/rocm"' in settings
    assert "build:opt --copt=-msse4.2" in settings
    assert not [line for line in settings if "native" in line or "avx" in line or "clang" in line]
    assert (tmp_path / "rocm/bin/target.lst").read_text() == "gfx803\ngfx1030\n"

    # Bazel itself reads the recipe's flags, with the source's own .bazelrc.
    words = spec.components[0].stage.steps[-1].run[3:-1]
    flags = [word.replace("@JOBS@", "2").replace("@MEMORY_MB@", "4096") for word in words]
    (tree / "WORKSPACE").write_text("")
    start = [launcher, "--batch", f"--output_user_root={tmp_path}/root"]
    for extra, accepted in (([], True), (["--config=misspelt"], False)):
        asked = subprocess.run([*start, "info", "release", *flags, *extra], cwd=tree)
        assert (asked.returncode == 0) == accepted
    shutil.rmtree(tree)
