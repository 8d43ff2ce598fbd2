"""Download and unpack pinned packages of conda-forge."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from rocmbuild._files import atomic_path, sha256_of
from rocmbuild._network import Mirrors, ca_bundle, mirror_addresses
from rocmbuild._secrets import Secrets
from rocmbuild.errors import MachineError

_TIMEOUT_SECONDS = 60
_CONNECTIONS = 4


def download(listing: str, folder: Path, mirrors: Sequence[str] = ()) -> list[Path]:
    """Return the packages of ``SHA256 SUBDIR/FILE`` lines. Others in ``folder`` are removed."""
    mirrored = Mirrors(mirrors)
    channel = mirrored.pairs.get("conda-forge") or mirrored.apply(_channel_url())
    rows = [line.split() for line in listing.splitlines() if not line.startswith("#")]

    def fetch(row: list[str]) -> Path:
        sha256, address = row
        path = folder / Path(address).name
        if not path.is_file() or sha256_of(path) != sha256:
            _download(f"{channel}/{address}", sha256, path)
        return path

    secrets = Secrets(mirror_addresses(mirrors))
    with secrets.redacting_errors(), ThreadPoolExecutor(_CONNECTIONS) as pool:
        packages = list(pool.map(fetch, rows))
    for path in set(folder.glob("*-*-*.conda")) - set(packages):
        path.unlink()
    return packages


def unpack(packages: Sequence[Path], prefix: Path) -> None:
    from conda_package_streaming.extract import extract  # type: ignore[import-untyped]

    prefix.mkdir(parents=True)
    for package in packages:
        extract(package, prefix)


def _channel_url() -> str:
    from packageurl.contrib.purl2url import get_download_url

    purl = "pkg:conda/any@0?channel=conda-forge&subdir=noarch"
    url: str = get_download_url(purl)  # type: ignore[no-untyped-call]
    return url.partition("/noarch/")[0]


def _download(url: str, sha256: str, path: Path) -> None:
    import requests

    verify = str(ca_bundle() or "") or True
    remedy = "Check the network, the proxy and SSL_CERT_FILE, or give --mirror conda-forge=URL."
    with atomic_path(path) as partial:
        try:
            with requests.get(url, timeout=_TIMEOUT_SECONDS, verify=verify, stream=True) as answer:
                answer.raise_for_status()
                with partial.open("wb") as file:
                    file.writelines(answer.iter_content(1 << 20))
        except requests.RequestException as error:
            message = f"Cannot download {url}: {error}"
            raise MachineError("unreachable-host", message, remedy) from error
        if sha256_of(partial) != sha256:
            message = f"{url} does not have the expected SHA-256, {sha256}."
            raise MachineError("download-failed", message, remedy)
