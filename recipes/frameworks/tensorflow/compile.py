"""compile.py OUT [--shard=I/N] ARGUMENTS... TARGET: runs `bazel build`, and puts the wheel in OUT.

Only Bazel's caches outlive this, so that a killed build repeats just the files in flight and the
output tree stays out of the layer. It runs on Python 3.6 and later.
"""

import base64
import hashlib
import os
import re
import shutil
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

CACHE = Path(os.environ.get("BAZEL_CACHE", "/cache/bazel"))
# Always the same path, because it ends up in the cache's keys.
SCRATCH = Path(tempfile.gettempdir(), "rocmbuild-bazel")
PACKAGE = Path("bazel-bin/tensorflow/tools/pip_package")
MISMATCH = re.compile(rb"Checksum was ([0-9a-f]{64}) but wanted ([0-9a-f]{64})")


def unseen_inputs():
    """A digest of what shapes the objects behind Bazel's back: the targets, the compilers, and the
    headers that it copies from ROCm and NumPy. Each value of it has a cache of its own."""
    rocm = Path(os.environ["ROCM_PATH"])
    digest = hashlib.sha256((rocm / "bin/target.lst").read_bytes())
    digest.update(repr([os.environ["HCC_AMDGPU_TARGET"], sys.version]).encode())
    digest.update(subprocess.check_output(["dpkg-query", "--show"]))
    digest.update(subprocess.check_output([sys.executable, "-m", "pip", "freeze", "--all"]))
    # A fix can change a compiler, and leave its package's version.
    compilers = [rocm / "llvm/bin" / name for name in ("clang", "llc", "lld")]
    for path in sorted(rocm.rglob("*")):
        if path.is_file() and ("include" in path.relative_to(rocm).parts or path in compilers):
            digest.update(bytes(path) + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()[:16]


def trust_options():
    """Bazel's Java trusts only the roots of its release date, and ignores SSL_CERT_FILE."""
    bundle = Path(os.environ.get("SSL_CERT_FILE", "/etc/ssl/certs/ca-certificates.crt"))
    blocks = re.findall(rb"-----BEGIN CERTIFICATE-----([^-]+)", bundle.read_bytes())
    # Java's key store format, JKS: a header, each certificate with a name and a date, and a digest.
    store = struct.pack(">III", 0xFEEDFEED, 2, len(blocks))
    for number, certificate in enumerate(map(base64.b64decode, blocks)):
        name = b"%08d" % number
        store += struct.pack(">IH8sQH5sI", 2, 8, name, 0, 5, b"X.509", len(certificate))
        store += certificate
    seal = hashlib.sha1("changeit".encode("utf-16-be") + b"Mighty Aphrodite" + store).digest()
    (SCRATCH / "roots.jks").write_bytes(store + seal)
    settings = [f"={SCRATCH}/roots.jks", "Type=JKS", "Password=changeit"]
    return [f"--host_jvm_args=-Djavax.net.ssl.trustStore{setting}" for setting in settings]


def workspace_files():
    return [Path("WORKSPACE"), *(path for path in Path().rglob("*.bzl") if path.is_file())]


def mirror_options(bazel, originals):
    """Sends Bazel's and git's downloads to the user's mirrors. Notes in `originals` the files
    that it had to change."""
    lines = os.environ.get("ROCMBUILD_MIRRORS", "").splitlines()
    mirrors = [line.split() for line in lines if "://" in line.partition(" ")[0]]
    if not mirrors:
        return []
    (SCRATCH / "git").mkdir()
    rules = (f'[url "{to}/"]\n\tinsteadOf = {origin}/\n' for origin, to in mirrors)
    (SCRATCH / "git/config").write_text("".join(rules))
    os.environ.update(XDG_CONFIG_HOME=str(SCRATCH), RULES_PYTHON_PIP_ISOLATED="0")

    version = subprocess.check_output([*bazel, "version"]).decode()
    if int(re.search(r"Build label: (\d+)", version).group(1)) >= 4:
        rules = (
            f"rewrite {re.escape(origin.partition('://')[2])}/(.*) {to}/$1\n"
            for origin, to in mirrors
        )
        (SCRATCH / "downloads").write_text("".join(rules))
        return [f"--experimental_downloader_config={SCRATCH}/downloads"]
    # Older ones have no such option, so the addresses are changed where they are written.
    for path in workspace_files():
        text = original = path.read_bytes()
        for origin, to in mirrors:
            text = text.replace(f'"{origin}/'.encode(), f'"{to}/'.encode())
        if text != original:
            originals[path] = original
            path.write_bytes(text)
    return []


def build(command):
    """An archive that its host has repacked is accepted under its known new checksum, but only
    after the old one has failed: a mirror may still serve the old bytes."""
    repacked = set(os.environ.get("BAZEL_REPACKED", "").encode().split())
    while True:
        mismatches = set()
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as bazel:
            for line in bazel.stdout:
                sys.stdout.buffer.write(line)
                sys.stdout.buffer.flush()
                mismatches.update(old + b"=" + new for new, old in MISMATCH.findall(line))
        if bazel.returncode == 0:
            return
        if not mismatches & repacked:
            sys.exit(bazel.returncode if bazel.returncode > 0 else 128 - bazel.returncode)
        for pair in mismatches & repacked:
            print("Trying again with the checksum of the repacked archive:", pair.decode())
            for path in workspace_files():
                path.write_bytes(path.read_bytes().replace(*pair.split(b"=")))
        repacked -= mismatches


def build_share(bazel, options, target, shard):
    """Compiles every N-th library that the target needs, and links nothing."""
    number, count = map(int, shard.split("/"))
    build([*bazel, "build", *options, "--nobuild", target])
    query = f"config(kind(cc_library, deps({target})), target)"
    listed = subprocess.check_output([*bazel, "cquery", *options, query]).decode()
    share = sorted({line.split()[0] for line in listed.splitlines()})[number - 1 :: count]
    build([*bazel, "build", *options, "--output_groups=compilation_outputs", *share])


def package(target, out):
    if target.endswith(":build_pip_package"):
        command = [str(PACKAGE / "build_pip_package"), out, "--project_name", "tensorflow_rocm"]
        subprocess.check_call(command, env={**os.environ, "TMPDIR": str(SCRATCH)})
    else:
        for wheel in PACKAGE.glob("wheel_house/*.whl"):
            shutil.copyfile(wheel, Path(out, wheel.name))


def main(out, *arguments):
    Path(out).mkdir(parents=True, exist_ok=True)
    SCRATCH.mkdir()
    originals = {}
    try:
        objects = CACHE / "objects" / unseen_inputs()
        # Marks the folder as used, also in a run that only reads it.
        objects.mkdir(parents=True, exist_ok=True)
        os.utime(str(objects))
        print("Compiled files are cached in", objects)
        bazel = ["bazel", "--batch", f"--output_user_root={SCRATCH}/root", *trust_options()]
        options = [f"--disk_cache={objects}", f"--repository_cache={CACHE}/downloads"]
        options += ["--color=no", "--curses=no", *mirror_options(bazel, originals)]
        if arguments[0].startswith("--shard="):
            build_share(bazel, [*options, *arguments[1:-1]], arguments[-1], arguments[0][8:])
            return
        # Fixes name targets that check their effect, and so fail before the long compile.
        if os.environ.get("BAZEL_CHECKS"):
            build([*bazel, "build", *options, *arguments[:-1], *os.environ["BAZEL_CHECKS"].split()])
        build([*bazel, "build", *options, *arguments])
        if "--nobuild" not in arguments:
            package(arguments[-1], out)
    finally:
        # A mirror's address can hold a login.
        for path, text in originals.items():
            path.write_bytes(text)
        # Bazel leaves folders that cannot be written to.
        subprocess.call(["chmod", "-R", "u+w", str(SCRATCH)])
        shutil.rmtree(SCRATCH)


if __name__ == "__main__":
    main(*sys.argv[1:])
