"""Check the lists of targets that a framework consults before it will use a card."""

import re
from collections.abc import Iterator

from rocmbuild.audit._context import Context
from rocmbuild.audit._report import Problem
from rocmbuild.audit._rules import AllowList, matches, rules
from rocmbuild.catalog import Target

_COMMENT = re.compile(r"//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)


def allowed_targets(header: str, rule: AllowList) -> list[str] | None:
    """Return the list as the compiler reads it: strings with no comma between them are one."""
    source = _COMMENT.sub(" ", header)
    for declaration in rule.declarations:
        if found := re.search(declaration, source):
            items = source[found.end() :].partition("}")[0].split(",")
            names = ("".join(re.findall(r'"([^"]*)"', item)) for item in items)
            return [name for name in names if name]
    return None


def refusals(context: Context, target: Target) -> Iterator[Problem]:
    for rule in rules().allow_lists:
        lists = {
            path: tuple(listed)
            for path, node in context.tree.nodes.items()
            if isinstance(node, bytes)
            and matches(path, rule.headers)
            and (listed := allowed_targets(node.decode(errors="replace"), rule))
        }
        # Wheels ship the same header under several names.
        for allowed, path in {lists[path]: path for path in sorted(lists)}.items():
            if target.name not in allowed and context.deciding:
                says = f"shows that {rule.name} refuses {target.name}: it allows "
                says += ", ".join(allowed) + "."
                if any(target.name in name and name.count("gfx") > 1 for name in allowed):
                    says += " A comma is missing there."
                yield context.problem("not-allowed", "fail", path, says, symptom=rule.symptom)
        for path, binary in context.deciding.items():
            if rule.marker in binary.markers and not lists:
                yield context.problem(
                    "allow-list-unread",
                    "unknown",
                    path,
                    "takes only the targets on a list, and the header with that list is absent.",
                    symptom=rule.symptom,
                    remedy="Audit the whole wheel, with its include folder.",
                )
