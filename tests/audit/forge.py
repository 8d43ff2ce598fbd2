"""Writes small binaries by hand, for the layouts that no compiler in reach will make."""

import hashlib
import io
import json
import struct
import tarfile
import zipfile
import zlib
from dataclasses import dataclass

from rocmbuild.audit._compression import zstd

MACHINES = {
    "gfx803": 0x2A,
    "gfx900": 0x2C,
    "gfx906": 0x2F,
    "gfx908": 0x30,
    "gfx1030": 0x36,
    "gfx1100": 0x41,
    "gfx10-3-generic": 0x53,
    "gfx9-generic": 0x51,
}
ERAS = {
    "hcc": ("hcc-amdgcn-amd-amdhsa--", 2, 1),
    "hip": ("hip-amdgcn-amd-amdhsa-", 3, 8),
    "hipv4": ("hipv4-amdgcn-amd-amdhsa--", 4, 4096),
}


def elf_header(ident, kind, machine, flags=0, segments=0, sections_at=0, sections=0):
    fields = (kind, machine, 1, 0, 64, sections_at, flags, 64, 56, segments, 64, sections)
    return struct.pack("<16sHHIQQQIHHHHHH", b"\x7fELF\2\1\1" + ident, *fields, max(sections - 1, 0))


def code_object(target, version=4, machine=None):
    name, *features = target.split(":")
    bits = {"xnack-": 0x200, "xnack+": 0x300, "sramecc-": 0x800, "sramecc+": 0xC00}
    flags = (MACHINES[name] if machine is None else machine) | sum(bits[f] for f in features)
    return elf_header(bytes([64, version - 2]), 3, 224, flags, 0, 128, 1) + b"\x7e" * 128


def raw_bundle(entries):
    entries = {"host-x86_64-unknown-linux": b"", **entries}
    offset = 32 + sum(24 + len(label) for label in entries)
    header = b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("<Q", len(entries))
    for label, data in entries.items():
        header += struct.pack("<QQQ", offset, len(data), len(label)) + label.encode()
        offset += len(data)
    return header + b"".join(entries.values())


def bundle(*targets, era="hipv4", version=None):
    prefix, usual, _ = ERAS[era]
    return raw_bundle(
        {prefix + target: code_object(target, version or usual) for target in targets}
    )


def compressed(plain, version=3, method=1, claimed=None):
    data = zstd.compress(plain) if method else zlib.compress(plain)
    size, checksum = claimed or len(plain), hashlib.md5(plain).digest()[:8]
    sizes = {
        1: struct.pack("<I", size & 0xFFFFFFFF),
        2: struct.pack("<II", 24 + len(data), size & 0xFFFFFFFF),
    }.get(version, struct.pack("<QQ", 32 + len(data), size))
    return b"CCOB" + struct.pack("<HH", version, method) + sizes + checksum + data


def fatbin(*bundles, align=8):
    return b"".join(data + bytes(-len(data) % align) for data in bundles)


def library(*targets, needs=(), soname=None, rpath=None, runpath=None, sections=(), gap=0):
    """A shared library. ``gap`` bytes lie on either side of its dynamic strings."""
    strings, dynamic = b"\0", b""
    tags = [*((1, name) for name in needs), (14, soname), (15, rpath), (29, runpath)]
    for tag, text in tags:
        if text:
            dynamic += struct.pack("<QQ", tag, len(strings))
            strings += text.encode() + b"\0"
    start = 64 + 2 * 56
    dynamic += struct.pack("<6Q", 5, start + gap, 10, len(strings), 0, 0)
    parts = {".lead": bytes(gap), ".dynstr": strings, ".trail": bytes(gap)}
    parts |= {".hip_fatbin": bundle(*targets)} if targets else {}
    parts |= {**dict(sections), ".dynamic": dynamic, ".shstrtab": b""}
    names = parts[".shstrtab"] = "\0".join(["", *parts, ""]).encode()
    table, offsets, end = bytes(64), {}, start
    for name, data in parts.items():
        at, kind = names.index(f"\0{name}\0".encode()) + 1, 4 if name == ".rela.dyn" else 1
        table += struct.pack("<IIQQQQ24x", at, kind, 0, end, end, len(data))
        offsets[name], end = end, end + len(data)
    segments = struct.pack("<IIQQQQQQ", 1, 5, 0, 0, 0, end, end, 1)
    segments += struct.pack("<IIQQQQQQ", 2, 6, *[offsets[".dynamic"]] * 3, *[len(dynamic)] * 2, 1)
    header = elf_header(b"", 3, 62, 0, 2, end, len(parts) + 1)
    return b"".join([header, segments, *parts.values(), table])


@dataclass
class Symlink:
    target: str


@dataclass
class HardLink:
    target: str


def tar(files, compression="", format=tarfile.PAX_FORMAT):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode=f"w:{compression}", format=format) as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            if isinstance(data, bytes):
                member.size = len(data)
                archive.addfile(member, io.BytesIO(data))
            else:
                member.type = tarfile.SYMTYPE if isinstance(data, Symlink) else tarfile.LNKTYPE
                member.linkname = data.target
                archive.addfile(member)
    return stream.getvalue()


def wheel(files, method=zipfile.ZIP_DEFLATED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, method, 1)
    return stream.getvalue()


def deb(files):
    members = {"debian-binary": b"2.0\n", "control.tar": tar({}), "data.tar.xz": tar(files, "xz")}
    return b"!<arch>\n" + b"".join(
        f"{name:48}{len(data):<10}`\n".encode() + data + b"\n" * (len(data) % 2)
        for name, data in members.items()
    )


def saved_image(*layers, env=()):
    parts = {f"{index:064x}/layer.tar": tar(layer) for index, layer in enumerate(layers)}
    config = "c" * 64 + ".json"
    manifest = [{"Config": config, "Layers": list(parts)}]
    documents = {config: {"config": {"Env": list(env)}}, "manifest.json": manifest}
    stored = dict(reversed(parts.items()))
    return tar(
        stored | {name: json.dumps(document).encode() for name, document in documents.items()}
    )


def oci_layout(*layers):
    files = {"oci-layout": b"{}"}

    def blob(data):
        data = data if isinstance(data, bytes) else json.dumps(data).encode()
        digest = hashlib.sha256(data).hexdigest()
        files[f"blobs/sha256/{digest}"] = data
        return {"digest": f"sha256:{digest}"}

    manifest = blob({"config": blob({}), "layers": [blob(tar(layer, "gz")) for layer in layers]})
    return files | {"index.json": json.dumps({"manifests": [manifest]}).encode()}


def folder(root, files):
    root.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(data, bytes):
            (root / name).write_bytes(data)
        else:
            (root / name).symlink_to(data.target)
    return root
