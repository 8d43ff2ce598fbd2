"""How far a plan has been proved. Only summaries that a build wrote count, matched by digest."""

from functools import cache
from typing import Literal, get_args

import msgspec

from rocmbuild._paths import DATA
from rocmbuild.errors import InputError
from rocmbuild.plan._plan import EvidenceLevel

IN_WORDS: dict[str, str] = {
    "untested": "renders, but has never been compiled",
    "rehearsed": "ran against stand-ins; nothing real was compiled",
    "built": "compiled and audited, but not run on that card",
    "gpu-tested": "passed the smoke test on that card",
}


class Summary(msgspec.Struct, frozen=True, kw_only=True):
    """evidence/NAME.json."""

    schema: Literal[1] = 1
    name: str
    digest: str
    level: EvidenceLevel
    date: str
    rocmbuild: str
    artifacts: dict[str, str] = {}
    cards: tuple[str, ...] = ()


@cache
def shipped_summaries() -> list[Summary]:
    summaries = []
    for path in sorted((DATA / "evidence").glob("*.json")):
        try:
            summaries.append(msgspec.json.decode(path.read_bytes(), type=Summary))
        except msgspec.DecodeError as error:
            raise InputError("bad-file", f"{path}: {error}.", "Remove that file.") from error
    return summaries


def evidence_for(digest: str) -> EvidenceLevel:
    levels = [summary.level for summary in shipped_summaries() if summary.digest == digest]
    return max(levels, key=get_args(EvidenceLevel).index, default="untested")
