import itertools

import pytest

from rocmbuild.audit import audit
from tests.audit import forge


@pytest.fixture
def check(tmp_path):
    """Audit bytes as a file, or a mapping of names to bytes as a folder."""
    numbers = itertools.count()

    def run(content, *gfx, name="subject.bin", rocm=None):
        root = tmp_path / str(next(numbers))
        if isinstance(content, dict):
            return audit(forge.folder(root, content), gfx, rocm)
        return audit(forge.folder(root, {name: content}) / name, gfx, rocm)

    return run


def outcome(report):
    """The verdict followed by the ids of the problems, as one line."""
    return " ".join([report.verdict, *(problem.id for problem in report.problems)])
