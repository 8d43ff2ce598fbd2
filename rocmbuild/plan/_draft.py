"""Make a plan as far as it shapes the build: with the stock names, and without digests or words."""

from rocmbuild.catalog import OVERRIDE
from rocmbuild.plan._assemble import Assembly
from rocmbuild.plan._names import names_for
from rocmbuild.plan._plan import Plan, Software


def draft_plan(assembly: Assembly) -> Plan:
    combination, spec = assembly.combination, assembly.spec
    names = names_for(combination, "", custom=False)
    env = spec.runtime.env | spec.image.stage.env if spec.image else {}
    overrides = {card: sibling.override for card, sibling in combination.targets.siblings.items()}
    if overrides and len(combination.targets.names) == 1:
        env[OVERRIDE] = combination.targets.compiled[0].override
    framework, version = combination.framework, combination.facts.version
    return Plan(
        name=names.name,
        rocm=combination.rocm.name,
        gfx=spec.gfx,
        framework=Software(framework.name, version) if framework else None,
        library=Software(combination.library, version) if combination.library else None,
        python=combination.python or None,
        fixes=(*assembly.fixes, *(patch.id for _, patch in assembly.patches)),
        rebuild=tuple(assembly.rebuilds),
        env=env,
        overrides=overrides,
        cpu_level=assembly.cpu_level,
        cpu_flags=combination.catalog.cpu.levels[assembly.cpu_level].needs,
        slim=assembly.request.slim,
        unsupported=combination.obstacles,
        replaced_sources=tuple(
            source.name
            for source in spec.sources
            if source.local and source.name in assembly.sources.given
        ),
        warnings=(),
        image=names.image,
        wheel_version=None if assembly.wheels else names.wheel_version,
        evidence="untested",
        require_emulation=combination.framework is not None,
        digest="",
    )
