# Why tests fail. A cause takes the tests that fit one of its globs and whose message fits its
# pattern. The labels are model-labelled.
causes:
  - fault: left out
    why: It needs MAGMA or cuSOLVER, and says so
    tests: ["operator::*"]
    message: "RuntimeError: .*(requires compiling PyTorch with (MAGMA|cuSOLVER)|rebuild with cuSOLVER)"
  - fault: the test
    why: Equal values may come in any order
    tests: ["operator::argsort::float16", "operator::argsort::int64"]
    message: not equal
  - fault: the test
    why: A coordinate or a step lies on a boundary, and the two devices round it differently
    tests: ["operator::linspace*::int64", "operator::nn.functional.grid_sample::float16"]
    message: 'Mismatched elements: \d / \d\d'
