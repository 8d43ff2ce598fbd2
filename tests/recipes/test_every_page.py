"""The generated support table."""

import msgspec

from ci import support_table
from rocmbuild.plan import Request, offers


def test_the_support_table_is_current():
    assert support_table.PAGE.read_text() == support_table.page(), "Run ci/support_table.py."


def test_only_a_compile_counts_as_compiled():
    first, *others = offers(Request(rocm="3.5", framework="tensorflow==2.2", gfx="gfx900"))

    def verdict(level):
        builds = [msgspec.structs.replace(first, evidence=level), *others]
        return next(support_table.stack_rows(builds))[-1]

    assert verdict("untested") == "no"
    assert verdict("rehearsed") == "no, only rehearsed"
    assert verdict("built") == "1 of 3 builds"
