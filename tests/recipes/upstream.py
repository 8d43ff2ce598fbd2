"""Real upstream sources to try the fixes on: Debian's tarballs, and headers from wheels."""

import json
import re
import subprocess
from functools import cache

import msgspec
import requests

from rocmbuild._files import atomic_path
from rocmbuild.payload.build import fix
from rocmbuild.payload.build.report import sha256_of
from rocmbuild.payload.build.series import apply_series
from rocmbuild.plan import Request, resolve
from tests.rehearsal.packages import index_files, remote_wheel

TARBALLS = {
    "llvm-toolchain-14_14.0.6.orig.tar.xz":
        "d9bce5f42381d781e273c724db1ab0acd66259bf2782b79891664dbf1953d22c",
    "pytorch_1.13.1+dfsg.orig.tar.xz":
        "d0355588b8528566d477e6ebf1b4d9d036a6fd75711339f66b27472ce5879dc7",
    "pytorch_2.6.0+dfsg.orig.tar.xz":
        "099a9601bc40d67656e75735c44abedb0fbe92d08817852ab7472eebb7e6ddff",
    "rccl_5.4.3.orig.tar.gz":
        "a2524f602bd7b3b6afeb8ba9aff660216ee807fa836e46442d068b5ed5f51a4d",
    "rocblas_5.5.1+dfsg.orig.tar.xz":
        "613bc543ea732cbb2d1a63db3a9e884f79a9c25b5dabd07ce99c6885014709f8",
    "rocblas_6.4.4.orig.tar.gz":
        "bc374b57579fa8458132f73d9a152517af63b9f411a2176b72829f4a1d6021c1",
    "rocfft_6.4.3.orig.tar.gz":
        "9ccd198ab1ec1b729992d00fbe5f9e3955ed77690974d8bd1b713539b6c21c7e",
    "rocrand_5.7.1.orig.tar.gz":
        "885cd905bbd23d02ba8f3f87d5c0b79bc44bd020ea9af190f3959cf5aa33d07d",
    "rocsolver_5.5.1.orig.tar.gz":
        "8bf843e42d2e89203ea5fdb6e6082cea90da8d02920ab4c09bcc2b6f69909760",
    "rocsparse_5.7.1.orig.tar.gz":
        "4c09b182b371124675d4057246021b5ed45e2833fdbf265b37a9b06b668baf0a",
    "tensorflow_2.14.1+dfsg.orig.tar.xz":
        "9dfff0627def4e999f66a80d0fb57fd0651d12d525dcd67d6c24f1e9bca72b93",
}  # fmt: skip


def spec_of(**request):
    """Return the spec, of a refused plan too: its fixes serve --allow-unsupported."""
    return resolve(Request(**{"allow_unsupported": True, **request})).spec


def apply_fix(spec, name, tree):
    """Apply the plan's own form of the fix with the program that the build uses."""
    planned = (*spec.sdk_fixes, *(known for source in spec.sources for known in source.fixes))
    (chosen,) = (known for known in planned if known.id == name)
    fix.apply(tree, json.loads(msgspec.json.encode(chosen)))


def in_container(image, folder, script):
    docker = ["docker", "run", "--rm", "--network=host", f"--volume={folder}:/case:ro", image]
    done = subprocess.run([*docker, "bash", "-ec", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def copy_header(image, name, tree):
    """Put the image's header into the tree, where a fix of ROCm finds it."""
    header = tree / name
    header.parent.mkdir(parents=True)
    header.write_text(in_container(image, tree, f"cat /usr/{name}"))


@cache
def _pool(base_image):
    sources = "cat /etc/apt/sources.list /etc/apt/sources.list.d/* 2>/dev/null || true"
    listed = subprocess.check_output(["docker", "run", "--rm", base_image, "sh", "-c", sources])
    return re.search(r"^(?:deb|URIs:) (http\S+?)/?\s", listed.decode(), re.M)[1] + "/pool/main"


def _download(path, checksum, locate):
    if not path.exists():
        response = requests.get(locate(), timeout=300)
        response.raise_for_status()
        with atomic_path(path) as partial:
            partial.write_bytes(response.content)
    assert sha256_of(path) == checksum
    return path


def _from_debian(downloads, base_image, name, checksum):
    folder = f"{name[0]}/{name.partition('_')[0]}"
    return _download(downloads / name, checksum, lambda: f"{_pool(base_image)}/{folder}/{name}")


def pinned_source(downloads, base_image, origin, tree):
    """Unpack a recipe's source from Debian or PyPI, with Debian's patches but without our fixes."""

    def on_pypi():
        return next(url for url in index_files(origin.pypi) if url.endswith(f"/{origin.file}"))

    if origin.pypi:
        archive = _download(downloads / origin.file, origin.sha256, on_pypi)
    else:
        archive = _from_debian(downloads, base_image, origin.file, origin.sha256)
    tree.mkdir(parents=True, exist_ok=True)
    subprocess.run(["tar", "-xf", archive, "-C", tree, "--strip-components=1"], check=True)
    if packaging := origin.packaging:
        archive = _from_debian(downloads, base_image, packaging.file, packaging.sha256)
        subprocess.run(["tar", "-xf", archive, "-C", tree], check=True)
        apply_series(tree, tree / "debian/patches/series", list(origin.skip_patches))
    return tree / (origin.subfolder or "")


def unpack(downloads, base_image, name, tree, *members):
    """Unpack ``members``, which are patterns below the tarball's top folder."""
    path = _from_debian(downloads, base_image, name, TARBALLS[name])
    tree.mkdir(parents=True, exist_ok=True)
    tar = ["tar", "-xf", path, "-C", tree, "--strip-components=1", "--wildcards"]
    subprocess.run([*tar, *(f"*/{member}" for member in members)], check=True)
    return tree


def headers(downloads, requirement, pattern, tree):
    """Copy a wheel's files that match ``pattern`` below an include folder to tree/include."""
    kept = downloads / re.sub(r"[^\w.]+", "-", f"{requirement}-{pattern}.json")
    if not kept.exists():
        with remote_wheel(requirement) as wheel:
            names = {name.rpartition("/include/")[2]: name for name in wheel.namelist()}
            found = {
                short: wheel.read(name).decode()
                for short, name in names.items()
                if re.fullmatch(pattern, short)
            }
        with atomic_path(kept) as partial:
            partial.write_text(json.dumps(found))
    for name, text in json.loads(kept.read_text()).items():
        path = tree / "include" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return tree


def command_of(stage, name):
    return next(step.run for step in stage.steps if step.name == name)
