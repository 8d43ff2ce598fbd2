"""Find the ROCm release that the binaries will run on: as given, or as far as they tell."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from rocmbuild.audit._report import Severity
from rocmbuild.audit._rules import Distribution, Era, Span, major_minor, rules
from rocmbuild.catalog import Catalog
from rocmbuild.errors import InputError

_TYPED = re.compile(r"(?:rocm-?|v)?(\d{1,3})(?:\.(\d{1,3}))?(?:\.\d+)*(?:-([a-z]+))?", re.ASCII)


@dataclass(frozen=True)
class Release:
    """Describes a release. ``recipe`` is set if the user named a recipe and not a version."""

    name: str
    span: Span
    distribution: Distribution | None = None
    recipe: str | None = None

    @property
    def version(self) -> str:
        return self.name.removeprefix("ROCm ")

    @property
    def era(self) -> Era:
        """Return the latest behaviour that the release can have."""
        return [era for era in rules().eras if era.overlaps(self.span)][-1]

    @property
    def is_known(self) -> bool:
        """Tell whether recipes/audit.yaml describes its sonames."""
        is_mixed = self.recipe is not None and self.distribution is None
        return rules().releases.overlaps(self.span) and not is_mixed

    def lacks(self, soname: str) -> bool:
        if self.distribution and soname in self.distribution.has + self.distribution.lacks:
            return soname in self.distribution.lacks
        if soname in rules().sonames:
            return not rules().sonames[soname].overlaps(self.span)
        stem, versioned, _ = soname.partition(".so.")
        return bool(versioned) and any(known.startswith(f"{stem}.so.") for known in rules().sonames)

    def objection(self, format: str) -> Severity | None:
        support = rules().formats.get(format)
        if support is None:
            return "unknown"
        if support.loads.overlaps(self.span):
            return None
        return "unknown" if support.may_load and support.may_load.overlaps(self.span) else "fail"


ANY_RELEASE = Release("any ROCm", Span())


def given_release(text: str, catalog: Catalog) -> Release:
    """Return the release that --rocm names: a version, or a recipe of the catalog."""
    name = re.sub(r"^(?:rocm[- ]?|v)(?=\d)", "", text.strip().lower())
    recipe = catalog.rocm.get(name)
    if recipe is None or re.fullmatch(r"[\d.]+", name):
        return parse_release(name if _TYPED.fullmatch(name) else text)
    span = parse_release(recipe.version or "").span
    return Release(f"ROCm {name}", span, rules().distributions.get(name), name)


def parse_release(text: str) -> Release:
    found = _TYPED.fullmatch(text.strip().lower())
    if found is None:
        raise InputError("bad-rocm", f"{text!r} is not a ROCm release.", "Write it like 5.7.1.")
    major, minor, maker = found.groups()
    if minor is None:
        span = Span(since=major, before=str(int(major) + 1))
    else:
        span = Span(since=f"{major}.{minor}", before=f"{major}.{int(minor) + 1}")
    distribution = rules().distributions.get(f"{span.since}-{maker}")
    if maker and distribution is None:
        known = ", ".join(rules().distributions)
        raise InputError(
            "bad-rocm", f"The audit does not know {text!r}.", f"Drop the suffix, or use {known}."
        )
    recipe = f"{span.since}-{maker}" if maker else None
    return Release(f"ROCm {found.string[found.start(1) :]}", span, distribution, recipe)


def installed_release(names: Iterable[str]) -> Release | None:
    """Return the release of the HIP runtime among these names, if there is just one."""
    pattern = re.compile(re.escape(rules().runtime) + r"\.so\.([0-9]{1,3})(\.[0-9]{1,3}(?=\.))?")
    found = [match for match in map(pattern.match, names) if match]
    exact = {match[1] + match[2] for match in found if match[2]}
    versions = exact or {match[1] for match in found}
    return parse_release(versions.pop()) if len(versions) == 1 else None


def linked_release(needed: Iterable[str]) -> Release:
    """Return the releases that have the runtime a file was linked against."""
    for soname in sorted(needed):
        if soname in rules().sonames:
            return Release(f"a ROCm with {soname}", rules().sonames[soname])
    return ANY_RELEASE


def unused_variants(paths: Iterable[str], release: Release | None) -> dict[str, str]:
    """Return a reason for each library whose package opens a copy for another release instead."""
    families = defaultdict(list)
    for found in filter(None, map(re.compile(rules().release_variants).fullmatch, paths)):
        families[found["family"]].append(found)
    wanted = major_minor(release.span.since if release else Span().before)
    unused: dict[str, str] = {}
    for family in families.values():
        copies = {(int(m["major"]), int(m["minor"])): m[0] for m in family if m["vendor"] == "rocm"}
        if copies:
            # If no copy is for this major release, the nearest stays, to be reported.
            near = [version for version in copies if version[0] == wanted[0]] or list(copies)
            chosen = copies[max((v for v in near if v <= wanted), default=min(near))]
            reason = f"its package opens {chosen.rpartition('/')[2]} instead"
            unused |= {found[0]: reason for found in family if found[0] != chosen}
    return unused
