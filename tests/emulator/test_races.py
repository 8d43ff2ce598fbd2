"""Races are found whatever the order of the waves, and right programs raise no alarm."""

import re

import pytest

from rocmbuild import emulator

pytestmark = [pytest.mark.docker, pytest.mark.network]

TARGETS = ("gfx803", "gfx1030")
ONE_GROUP = (
    r"wave \d of work-group (\d+) {} 0x\w+, which wave \d of work-group \1 {}, with no barrier"
)
TWO_GROUPS = (
    r"work-group (\d+) \w+ address 0x\w+, which wave \d of work-group (?!\1 )\d+ \w+, with no"
)
IN_LDS = ONE_GROUP.format(".* LDS address", "(read|wrote)")
RACY = {
    "lds_read_early": ("lds-race", IN_LDS),
    "lds_overwritten": ("lds-race", IN_LDS),
    "lds_searched": ("lds-race", IN_LDS),
    "lds_two_writers": ("lds-race", ONE_GROUP.format("wrote LDS address", "wrote")),
    "lds_cleared_late": ("lds-race", IN_LDS),
    "swap_in_place": ("global-race", ONE_GROUP.format("read address", "wrote")),
    "shift_across_groups": ("global-race", TWO_GROUPS),
    "sum_without_atomics": ("global-race", TWO_GROUPS),
    "two_writers_KLA_": ("global-race", r"wrote address 0x\w+, which .* wrote, with no"),
    "merge_sort_block_sort_config_two_writers": (
        "lds-race",
        ONE_GROUP.format("wrote LDS address", "wrote"),
    ),
}
RIGHT = (
    "with_barriers",
    "same_value",
    "neighbouring_bytes",
    "last_group_sums",
    "chain_of_flags",
    "chain_in_lds",
    "under_locks",
    "cupy_scatter_update",
    "reads_beyond_KLA_",
    "merge_sort_block_sort_config_reads_beyond",
)
WORK_ITEMS = 48 * 256


@pytest.fixture(scope="module")
def run(hip_program):
    return hip_program("races", TARGETS)


def with_seeds(seeds, command):
    return (
        "sh",
        "-c",
        f"for n in $(seq {seeds}); do export ROCMBUILD_EMULATE_SEED=$n; {command}; done",
    )


@pytest.mark.parametrize("target", TARGETS)
def test_a_race_is_named(run, target, monkeypatch):
    monkeypatch.setenv("ROCMBUILD_EMULATE_RACES", "1")
    each = f"for name in {' '.join(RACY)}; do /out/races $name; done"
    done = run(target, *with_seeds(2, each))
    assert done.stdout == ""
    for line, name in zip(done.stderr.splitlines(), 2 * list(RACY), strict=True):
        rule, pattern = RACY[name]
        stop = emulator.find_stop(line)
        assert stop.status == "failed"
        assert stop.message.startswith(f"kernel {name}(int*) broke the rule {rule}: ")
        assert re.search(pattern, stop.message), stop.message


@pytest.mark.parametrize("target", TARGETS)
def test_right_programs_raise_no_alarm(run, target):
    settings = ["ROCMBUILD_EMULATE_RACES=1", "ROCMBUILD_EMULATE_THREADS=3"]
    done = run(target, *with_seeds(3, f"/out/races {' '.join(RIGHT)}"), env=settings)
    assert (done.stderr, done.stdout.split()) == ("", 3 * len(RIGHT) * [str(WORK_ITEMS)])


def test_races_are_checked_only_on_request(run):
    done = run("gfx803", "/out/races", *RACY)
    assert (done.returncode, done.stderr) == (0, "")


def test_the_seed_picks_the_order(run, monkeypatch):
    done = run("gfx803", *with_seeds(6, "/out/races take_tickets take_tickets"))
    orders = done.stdout.split()
    assert all(sorted(order) == list("1234") for order in orders)
    assert orders[::2] == orders[1::2]
    assert len(set(orders)) > 2
    monkeypatch.setenv("ROCMBUILD_EMULATE_SEED", "2")
    assert run("gfx803", "/out/races", "take_tickets").stdout.split() == [orders[2]]
