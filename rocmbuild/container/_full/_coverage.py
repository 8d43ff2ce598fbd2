"""Works out which templates and routines ran in a case that compared and passed."""

from collections import defaultdict
from collections.abc import Sequence

from rocmbuild.catalog import BuildFacts, CheckFile
from rocmbuild.container._full._folder import Inventory, Outcome
from rocmbuild.records import Coverage, LibraryCoverage, RoutineCoverage, Unchecked


def coverage_of(
    outcomes: Sequence[Outcome], inventory: Inventory, check: CheckFile, facts: BuildFacts
) -> Coverage:
    online = {name for name, file in check.files.items() if file.online}
    launched, called = defaultdict[str, set[str]](set), set[str]()
    for outcome in outcomes:
        if outcome.outcome == "passed" and outcome.name.partition("::")[0] not in online:
            called.update(outcome.routines)
            for library, templates in outcome.kernels.items():
                launched[library].update(templates)

    def rest(library: str, names: list[str], reached: set[str]) -> tuple[Unchecked, ...]:
        entries = [item for item in check.unreached if item.library == library]
        entries = [item for item in entries if item.when.covers(facts)]
        return tuple(
            Unchecked(
                name=name, reason=next((item.why for item in entries if item.fits(name)), None)
            )
            for name in names
            if name not in reached
        )

    libraries = [
        LibraryCoverage(
            name=name,
            kernels=len(inventory.templates[name]),
            checked=len(launched[name]),
            unchecked=rest(name, inventory.templates[name], launched[name]),
        )
        for name in check.kernels
    ]
    routines = [
        RoutineCoverage(
            name=name,
            imported=len(imported),
            called=len(called.intersection(imported)),
            uncalled=rest(name, imported, called),
            kernels=len(inventory.templates[name]),
            launched=len(launched[name]),
        )
        for name, imported in inventory.imported.items()
    ]
    return Coverage(
        kernels=sum(library.kernels for library in libraries),
        checked=sum(library.checked for library in libraries),
        unchecked=tuple(
            f"{library.name}: {item.name}" for library in libraries for item in library.unchecked
        ),
        libraries=tuple(libraries),
        routines=tuple(routines),
    )
