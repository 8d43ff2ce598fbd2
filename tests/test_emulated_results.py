"""A retry runs each failed test again, and hides none."""

from ci.emulated_tests import Results


def test_a_retry_forgets_only_its_own_files_from_their_first_failure_on(tmp_path):
    results = Results(tmp_path)
    outcomes = {"a::1": "passed", "a::2": "failed", "a::3": "passed", "b::1": "failed"}
    for name, outcome in outcomes.items():
        results.add({"test": name, "outcome": outcome, "message": "why"})
    results.add({"test": "b::2", "outcome": "stopped", "message": ""})
    results.forget(["a"])
    assert [result["test"] for result in results.latest()] == ["a::1", "b::1"]


def test_a_test_that_is_its_own_sample_is_retried_alone(tmp_path):
    results = Results(tmp_path)
    outcomes = {"a::1": "failed", "a::2": "passed"}
    for name, outcome in outcomes.items():
        results.add({"test": name, "outcome": outcome, "message": "why"})
    results.forget(outcomes, lambda result: result["test"])
    assert [result["test"] for result in results.latest()] == ["a::2"]
