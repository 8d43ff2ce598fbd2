"""Cut the smoke test's bundled subset from the full MNIST set: python ci/cut_mnist.py FOLDER"""

import gzip
import hashlib
import sys
from pathlib import Path

SUBSET = Path(__file__).parent.parent / "rocmbuild" / "payload" / "smoke" / "mnist"
# The entries to keep, the bytes in each, and the MD5 of the published file, unpacked.
FILES = {
    "train-images-idx3-ubyte.gz": (5000, 784, "6bbc9ace898e44ae57da46a324031adb"),
    "train-labels-idx1-ubyte.gz": (5000, 1, "a25bea736e30d166cdddb491f175f624"),
    "t10k-images-idx3-ubyte.gz": (1000, 784, "2646ac647ad5339dbf082846283269ea"),
    "t10k-labels-idx1-ubyte.gz": (1000, 1, "27ae3e4e09519cfbb04c329615203637"),
}


def main(folder: Path) -> None:
    for name, (count, size, md5) in FILES.items():
        content = gzip.decompress((folder / name).read_bytes())
        if hashlib.md5(content).hexdigest() != md5:
            sys.exit(f"{folder / name} is not the published file.")
        header_size = 4 + 4 * content[3]
        cut = content[:4] + count.to_bytes(4, "big") + content[8 : header_size + count * size]
        (SUBSET / name).write_bytes(gzip.compress(cut, mtime=0))


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
