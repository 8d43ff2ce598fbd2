"""Writes a release's CycloneDX SBOM, SLSA provenance and OCI annotations from its public record."""

import os
import uuid
from collections.abc import Iterator, Mapping
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import msgspec

from rocmbuild._secrets import strip_credentials
from rocmbuild.records import PROVENANCE_FILE, SBOM_FILE, Record

if TYPE_CHECKING:
    from cyclonedx.model.component import Component

T = TypeVar("T")

MEDIA_TYPES = {
    SBOM_FILE: "application/vnd.cyclonedx+json",
    PROVENANCE_FILE: "application/vnd.in-toto+json",
}
OCI = "org.opencontainers.image."
_PACKAGE_TYPES = {"apt": "deb", "pip": "pypi", "conda": "conda"}


def workflow_url(*names: str) -> str:
    """Return an address on GitHub, or nothing outside its workflows."""
    parts = [os.environ.get(f"GITHUB_{name}") for name in ("SERVER_URL", *names)]
    return "/".join(map(str, parts)) if all(parts) else ""


def source_url() -> str:
    """Return the address of the publisher's repository, if it is set or a workflow is running."""
    return strip_credentials(os.environ.get("ROCMBUILD_SOURCE_URL", "")) or workflow_url(
        "REPOSITORY"
    )


def _without_empty(facts: Mapping[str, T | None]) -> dict[str, T]:
    return {key: value for key, value in facts.items() if value}


def annotations(record: Record) -> dict[str, str]:
    plan, lock = record.plan, record.lock
    facts = {
        "title": plan.name,
        "description": plan.description,
        "version": plan.software.version,
        "created": record.created,
        # By this GHCR links a package to its repository, whose workflows may then write to it.
        "source": source_url(),
        "revision": os.environ.get("GITHUB_SHA"),
        "base.name": lock.base_image,
        "base.digest": (lock.base_digest or "").partition("@")[2],
    }
    return {OCI + key: value for key, value in _without_empty(facts).items()}


def describes(path: Path, record: Record) -> bool:
    """Tell whether the file is one of that build's documents, in any version."""
    text = path.read_text(errors="replace") if path.is_file() else ""
    return record.plan.name in text and record.created.removesuffix("+00:00") in text


def sbom(record: Record) -> bytes:
    from cyclonedx.model.bom import Bom
    from cyclonedx.model.component import Component, ComponentType
    from cyclonedx.output.json import JsonV1Dot6

    plan = record.plan
    product = Component(
        name=plan.name,
        bom_ref=plan.name,
        version=plan.software.version,
        type=ComponentType.CONTAINER if plan.image else ComponentType.LIBRARY,
    )
    serial = uuid.uuid5(uuid.NAMESPACE_URL, f"rocmbuild:{plan.digest}:{record.created}")
    bom = Bom(serial_number=serial, components=[*_files(record), *_packages(record)])
    bom.metadata.component, bom.metadata.timestamp = product, datetime.fromisoformat(record.created)
    tool = Component(name="rocmbuild", bom_ref="rocmbuild", version=record.rocmbuild)
    bom.metadata.tools.components.add(tool)
    bom.register_dependency(product, bom.components)
    return JsonV1Dot6(bom).output_as_string(indent=1).encode()


def _files(record: Record) -> Iterator["Component"]:
    """Yield the build's files and their sources."""
    from cyclonedx.model import HashAlgorithm, HashType
    from cyclonedx.model.component import Component, ComponentType

    made = {file.name: {"sha256": file.sha256} for file in record.artifacts}
    sources = {f"source of {name}": facts for name, facts in record.sources.items()}
    for name, facts in (made | sources).items():
        checksums = filter(None, [facts.get("sha256")])
        yield Component(
            name=name,
            bom_ref=name,
            type=ComponentType.FILE,
            version=facts.get("commit"),
            description=facts.get("git") or facts.get("url") or facts.get("file"),
            hashes=[HashType(alg=HashAlgorithm.SHA_256, content=sha256) for sha256 in checksums],
        )


def _packages(record: Record) -> Iterator["Component"]:
    """Yield the packages. Those that served only the compile have the scope ``excluded``."""
    from cyclonedx.model.component import Component, ComponentScope
    from packageurl import PackageURL

    distribution = "ubuntu" if "ubuntu" in record.lock.base_image else "debian"
    shipped: dict[PackageURL, bool] = {}
    for listing, packages in record.packages.items():
        stage, _, tool = listing.rpartition("-")
        for name, version in packages.items():
            namespace = distribution if tool == "apt" else None
            purl = PackageURL(_PACKAGE_TYPES.get(tool, "generic"), namespace, name, version)
            shipped[purl] = shipped.get(purl) or stage in ("image", "python")
    for purl, is_shipped in shipped.items():
        scope = ComponentScope.REQUIRED if is_shipped else ComponentScope.EXCLUDED
        yield Component(
            name=purl.name, version=purl.version, purl=purl, bom_ref=str(purl), scope=scope
        )


def provenance(record: Record, image_digest: str | None) -> bytes:
    """Return the builder's own statement, which only its signature vouches for."""
    plan, lock = record.plan, record.lock
    made = {file.name: file.sha256 for file in record.artifacts}
    made |= {str(plan.image): image_digest.partition(":")[2]} if image_digest else {}
    base = (lock.base_digest or lock.base_id).rpartition(":")[2]
    inputs: list[object] = [{"name": lock.base_image, "digest": {"sha256": base}}]
    for name, facts in record.sources.items():
        digests = {"sha256": facts.get("sha256"), "gitCommit": facts.get("commit")}
        known = {"name": name, "uri": facts.get("git") or facts.get("url")}
        inputs.append(_without_empty(known | {"digest": _without_empty(digests)}))
    asked = ("name", "rocm", "gfx", "framework", "library", "python", "fixes", "rebuild", "digest")
    statement = {
        "_type": "https://in-toto.io/Statement/v1",
        "subject": [{"name": name, "digest": {"sha256": sha256}} for name, sha256 in made.items()],
        "predicateType": "https://slsa.dev/provenance/v1",
        "predicate": {
            "buildDefinition": {
                "buildType": "urn:rocmbuild:build:1",
                "externalParameters": {key: getattr(plan, key) for key in asked},
                "resolvedDependencies": inputs,
            },
            "runDetails": {
                "builder": {
                    "id": workflow_url("WORKFLOW_REF") or "urn:rocmbuild:unnamed-machine",
                    "version": {"rocmbuild": record.rocmbuild, "docker": record.engine},
                },
                "metadata": {"finishedOn": record.created.replace("+00:00", "Z")},
            },
        },
    }
    return msgspec.json.format(msgspec.json.encode(statement))
