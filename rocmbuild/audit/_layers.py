"""Stack the layers of a saved image, in Docker's or the OCI's layout."""

from dataclasses import dataclass, field
from typing import TypeVar

import msgspec

from rocmbuild.audit._content import Content
from rocmbuild.audit._limits import TABLE_BYTES, DamageError, LimitError
from rocmbuild.audit._tree import Link, Tree, rooted
from rocmbuild.errors import InputError

T = TypeVar("T")
Nodes = dict[str, Content | Link]
_WHITEOUT, _OPAQUE = ".wh.", ".wh..wh..opq"


@dataclass
class Layer:
    nodes: Nodes = field(default_factory=dict)
    folders: set[str] = field(default_factory=set)
    links_below: dict[str, str] = field(default_factory=dict)

    def add_hard_link(self, path: str, target: str) -> None:
        if target in self.nodes:
            self.nodes[path] = self.nodes[target]
        else:
            self.links_below[path] = target

    def merged_into(self, below: Nodes) -> Nodes:
        added = {path: below.get(target) for path, target in self.links_below.items()}
        removed, emptied = set(self.folders), set()
        for path, node in self.nodes.items():
            folder, _, name = path.rpartition("/")
            if name == _OPAQUE:
                emptied.add(folder)
                continue
            if not name.startswith(_WHITEOUT):
                added[path] = node
            gone = f"{folder}/{name.removeprefix(_WHITEOUT)}"
            removed.add(gone)
            emptied.add(gone)

        def survives(path: str) -> bool:
            if path in removed:
                return False
            while path:
                path = path.rpartition("/")[0]
                if path in emptied:
                    return False
            return True

        return {path: node for path, node in below.items() if survives(path)} | added


class _DockerManifest(msgspec.Struct, rename="pascal"):
    config: str
    layers: list[str]


class _Descriptor(msgspec.Struct):
    digest: str
    platform: dict[str, object] = {}

    @property
    def path(self) -> str:
        return "blobs/" + self.digest.replace(":", "/")


class _OciDocument(msgspec.Struct):
    manifests: list[_Descriptor] = []
    config: _Descriptor | None = None
    layers: list[_Descriptor] = []


class _Settings(msgspec.Struct, rename="pascal"):
    env: list[str] | None = None


class _Config(msgspec.Struct):
    config: _Settings | None = None


@dataclass
class SavedImage:
    layers: dict[str, Layer] = field(default_factory=dict)
    documents: dict[str, bytes] = field(default_factory=dict)
    _held: int = 0

    def add_document(self, path: str, data: bytes) -> None:
        self._held += len(data)
        if self._held > TABLE_BYTES:
            raise LimitError("the image's JSON documents are too large")
        self.documents[path] = data

    def flattened(self, beside: Layer) -> Tree | None:
        """Return the image's file system, or None if the archive is not an image."""
        lists_layers = b'"Layers"' in self.documents.get("/manifest.json", b"")
        if not (self.layers or lists_layers or "/oci-layout" in beside.nodes):
            return None
        manifest = self._manifest()
        # Docker stores a repeated layer once, and links to it.
        links = Tree("package", beside.nodes)
        nodes: Nodes = {}
        for name in manifest.layers:
            path = links.resolve(rooted(name))
            if path not in self.layers:
                raise DamageError(f"its layer {name} is missing or is not a tar archive")
            nodes = self.layers[path].merged_into(nodes)
        settings = self._document(manifest.config, _Config).config or _Settings()
        pairs = (setting.partition("=") for setting in settings.env or ())
        return Tree("image", nodes, {name: value for name, _, value in pairs})

    def _manifest(self) -> _DockerManifest:
        if "/manifest.json" in self.documents:
            return _only(self._document("manifest.json", list[_DockerManifest]))
        document = self._document("index.json", _OciDocument)
        for _ in range(4):
            if document.config:
                layers = [layer.path for layer in document.layers]
                return _DockerManifest(document.config.path, layers)
            usable = {
                manifest.path
                for manifest in document.manifests
                if manifest.platform.get("architecture", "amd64") == "amd64"
            }
            document = self._document(_only(list(usable)), _OciDocument)
        raise DamageError("its indexes lead to no image")

    def _document(self, name: str, model: type[T]) -> T:
        if rooted(name) not in self.documents:
            raise DamageError(f"its {name} is missing")
        try:
            return msgspec.json.decode(self.documents[rooted(name)], type=model)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise DamageError(f"its {name} is invalid ({error})") from None


def _only(images: list[T]) -> T:
    if not images:
        raise DamageError("it lists no x86-64 image")
    if len(images) > 1:
        raise InputError(
            "several-images",
            f"The archive holds {len(images)} images, and a verdict is about one.",
            "Save them one at a time.",
        )
    return images[0]
