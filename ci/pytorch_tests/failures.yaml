# Why tests fail. A cause takes the tests that fit one of its globs and whose message fits its
# pattern. The labels are model-labelled.
causes:
  - fault: left out
    why: It needs MAGMA or cuSOLVER, and says so
    tests: ["operator::*"]
    message: "RuntimeError: .*(requires compiling PyTorch with (MAGMA|cuSOLVER)|rebuild with cuSOLVER)"
  - fault: the test
    why: Equal values may come in any order
    tests: ["operator::argsort::float16"]
    message: not equal
  - fault: the test
    why: A step lands on a whole number, and the two devices round it differently
    tests: ["operator::linspace*::int64"]
    message: 'Mismatched elements: 1 / 50.*\n.*difference: 1 '
