"""Fetches the compiler that ``emulator/compiler.sha256`` lists."""

import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from rocmbuild._files import atomic_path, sha256_of
from rocmbuild.errors import MachineError

_PATIENCE_SECONDS = 60
_CONNECTIONS = 4


def download(listing: Path, folder: Path, mirrors: Sequence[str]) -> list[Path]:
    """The listed packages. Those that ``folder`` already holds are kept, and others removed."""
    import rattler

    from rocmbuild._network import Mirrors

    mirrored = Mirrors(mirrors)
    upstream = rattler.Channel("conda-forge").base_url.rstrip("/")
    channel = mirrored.pairs.get("conda-forge") or mirrored.apply(upstream)
    rows = [line.split() for line in listing.read_text().splitlines() if not line.startswith("#")]

    def fetch(row: list[str]) -> Path:
        sha256, address = row
        path = folder / Path(address).name
        if not path.is_file() or sha256_of(path) != sha256:
            _download(f"{channel}/{address}", sha256, path)
        return path

    with ThreadPoolExecutor(_CONNECTIONS) as pool:
        packages = list(pool.map(fetch, rows))
    for path in set(folder.glob("*-*-*.conda")) - set(packages):
        path.unlink()
    return packages


def _download(url: str, sha256: str, path: Path) -> None:
    import requests

    from rocmbuild._network import ca_bundle
    from rocmbuild._secrets import strip_credentials

    verify = str(ca_bundle() or "") or True
    remedy = "Check the network, the proxy and SSL_CERT_FILE, or give --mirror conda-forge=URL."
    with atomic_path(path) as partial:
        try:
            with requests.get(url, timeout=_PATIENCE_SECONDS, verify=verify, stream=True) as answer:
                answer.raise_for_status()
                with partial.open("wb") as file:
                    file.writelines(answer.iter_content(1 << 20))
        except requests.RequestException as error:
            message = f"Cannot download the software GPU's compiler, {url}: {error}"
            raise MachineError("unreachable-host", strip_credentials(message), remedy) from error
        if sha256_of(partial) != sha256:
            message = f"{strip_credentials(url)} does not have the expected SHA-256, {sha256}."
            raise MachineError("download-failed", message, remedy)


def unpack(packages: Sequence[Path], prefix: Path) -> None:
    """Install them in ``prefix``. GCC finds its parts wherever that is later mounted."""
    from rattler.package_streaming import extract

    prefix.mkdir(parents=True)
    for package in packages:
        extract(package, prefix)
    shutil.rmtree(prefix / "info")
    # conda's own specs add the prefix to the run path of whatever is linked.
    for specs in prefix.glob("lib/gcc/*/*/specs"):
        specs.unlink()
