"""Single packages of conda-forge, by checksum. No index is read, so they cost next to nothing."""

import shutil

from filelock import FileLock

from rocmbuild import _conda

# ruff: noqa: E501
PACKAGES = {
    "rocm-2.7": """
        e87e0854f815a20b1a03036d9c33c292de04aeb35055b232aeb4dccc87e05735 linux-64/roct-thunk-interface-2.7.0-he1b5a44_0.tar.bz2
        296ea9466afcc3b4081c0bc984f608ccc7e411c0f79a02222ad0d90563fc40b3 linux-64/rocr-runtime-2.7.0-he1b5a44_0.tar.bz2""",
    "rocm-6.3": """
        b6abdc6ddde050d91e6d68e56f8dbbfc08964d13f885796208779080eeba9037 linux-64/rocr-runtime-6.3.3-h8077cac_2.conda""",
    # As in Ubuntu 18.04.
    "patchelf-0.9": """
        cc6315168e4529bce80fd303a2d35dfa86b63c2b40dbc9e3886bf86814cc77d0 linux-64/patchelf-0.9-hf484d3e_1004.tar.bz2""",
}


def pinned_prefix(downloads, name):
    """The folder in which those packages are unpacked."""
    folder = downloads / f"pinned-{name}"
    with FileLock(f"{folder}.lock"):
        if not (folder / "done").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            _conda.unpack(_conda.download(PACKAGES[name].strip(), folder), folder / "prefix")
            (folder / "done").touch()
    return folder / "prefix"
