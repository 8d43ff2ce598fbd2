import pytest

from rocmbuild.cli._estimate import Estimate

STEADY = [(30 * count, f"{count}/600") for count in range(1, 21)]


@pytest.mark.parametrize(
    ("samples", "words"),
    [
        (STEADY, "about 4 h 50 min left"),
        (
            [(3, "100/600"), (6, "480/600"), *((30 * n, f"{480 + n}/600") for n in range(1, 21))],
            "about 50 min left",
        ),
        ([(10 * percent, f"{percent}%") for percent in range(1, 41)], "about 10 min left"),
        ([(200, "1/62"), (400, "2/62")], ""),
        ([*STEADY, (630, "1/9")], ""),
        ([*STEADY, (630, "600/600")], ""),
        ([(count, "3/0") for count in range(99)], ""),
    ],
    ids=["steady", "resumed", "percent", "too early", "another build", "done", "no total"],
)
def test_the_time_left(samples, words):
    estimate = Estimate()
    for time, done in samples:
        estimate.add(time, done)
    assert estimate.format_left(samples[-1][0]) == words
