"""Deletes the operator in HIP's header, and in the copies that hipRTC's libraries hold as text."""

import re
import sys
from pathlib import Path

BODY = re.compile(rb"(?<= R operator\+=\(const R& rhs\) )\{ return F\{\}\(\d\) \+ rhs; \}")
# As long as the body, since nothing in a library may move. The compiler's error shows the line.
DELETED = b"= delete; // avoid auto."
FILES = [
    "lib/x86_64-linux-gnu/libamdhip64.so.5",
    # These come only with the headers' package.
    "lib/x86_64-linux-gnu/libhiprtc-builtins.so.5",
    "include/hip/amd_detail/amd_hip_runtime.h",
]

for path in (path.resolve() for name in FILES for path in Path(sys.argv[1]).glob(name)):
    content = BODY.sub(DELETED, path.read_bytes())
    if content.count(DELETED) != 3:
        sys.exit(f"{path} does not define the operator once for each axis.")
    path.write_bytes(content)
    print(f"{path} refuses it")
