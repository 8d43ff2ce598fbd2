from ctypes import c_void_p

import device
import gpu
import numpy as np
import pytest
import reference
from gpu import HANDLE, Array, call

CELLS = {"lstm": 2, "gru": 3}


def assert_gradient(array, function, values, tolerance):
    """Along random directions, each of which one wrong element would spoil."""
    gradient = array.read()
    for direction in np.random.default_rng(2).normal(size=(3, *values.shape)):
        along = reference.slope(function, values, direction)
        assert abs((gradient * direction).sum() - along) <= tolerance * np.linalg.norm(gradient)


@pytest.mark.parametrize("cell", CELLS)
@pytest.mark.parametrize(
    ("steps", "batch", "inputs", "units", "type", "has_states"),
    [
        (1, 1, 1, 1, "float", True),
        (4, 3, 5, 7, "float", False),
        (5, 9, 17, 33, "float", True),
        (3, 4, 6, 10, "half", True),
        pytest.param(28, 32, 28, 128, "float", True, marks=pytest.mark.long),
        pytest.param(100, 64, 300, 512, "float", True, marks=pytest.mark.card),
    ],
)
def test_recurrent(cell, steps, batch, inputs, units, type, has_states):
    rnn, code = gpu.create("RNNDescriptor"), gpu.TYPES[type]
    call("SetRNNDescriptor", rnn, units, 1, 0, 0, CELLS[cell], 1, 0, code)
    step = gpu.describe(type, (batch, inputs))
    sizes = (c_void_p * steps)(*[step] * steps)
    weight_bytes = gpu.size("GetRNNParamsSize", HANDLE, rnn, step, after=[code]).value
    random = np.random.default_rng(0)

    def draw(*shape, deviation=1):
        return device.rounded(random.normal(0, deviation, shape), type)

    count = weight_bytes // (4 if type == "float" else 2)
    values = [draw(steps, batch, inputs), draw(count, deviation=(inputs + units) ** -0.5)]
    values += list(draw(2, batch, units) * has_states)
    pulls = [draw(steps, batch, units), *draw(2, batch, units) * has_states]
    x, w, h, c, dy, dlast_h, dlast_c = (Array(one, type) for one in values + pulls)
    dx, dw, dh, dc = (Array(one.shape, type) for one in values)
    if not has_states:
        h = c = dlast_h = dlast_c = None
    spaces = []
    for name in ("GetRNNWorkspaceSize", "GetRNNTrainingReserveSize"):
        size = gpu.size(name, HANDLE, rnn, steps, sizes)
        spaces += [gpu.workspace(size), size]

    def implied(*arrays):
        return [argument for array in arrays for argument in (None, array)]

    compared = 3 if cell == "lstm" else 2
    expected = reference.recurrent(cell, *values)[:compared]
    for name, rest in [("Inference", spaces[:2]), ("Training", spaces)]:
        outputs = [Array(one.shape, type) for one in pulls]
        operands = (sizes, x, *implied(h, c, w, *outputs))
        call("RNNForward" + name, HANDLE, rnn, steps, *operands, *rest)
        for got, exact in zip(outputs, expected, strict=False):
            gpu.assert_close(got, exact)

    y = outputs[0]
    operands = (*implied(y, dy, dlast_h, dlast_c, w, h, c), sizes, dx, *implied(dh, dc))
    call("RNNBackwardData", HANDLE, rnn, steps, *operands, *spaces)
    call("RNNBackwardWeights", HANDLE, rnn, steps, sizes, x, *implied(h, y, dw), *spaces)
    for number, gradient in enumerate([dx, dw, dh, dc][: compared + 1]):

        def loss(changed, number=number):
            results = reference.recurrent(cell, *values[:number], changed, *values[number + 1 :])
            return sum((a * b).sum() for a, b in zip(results[:compared], pulls, strict=False))

        assert_gradient(gradient, loss, values[number], 2 * device.TOLERANCES[type])
    spaces[0].read()
    spaces[2].read()


def ctc(logits, labels, steps):
    settings = gpu.create("CTCLossDescriptor")
    call("SetCTCLossDescriptor", settings, gpu.TYPES["float"], 0, True)
    source, losses, gradients = Array(logits), Array((len(labels),)), Array(logits.shape)
    lists = ([label for one in labels for label in one], list(map(len, labels)), steps)
    problem = (source.descriptor, gradients.descriptor, *lists, 0, settings)
    size = gpu.size("GetCTCLossWorkspaceSize", HANDLE, *problem)
    space = gpu.workspace(size)
    call("CTCLoss", HANDLE, *source, *lists, losses, *gradients, 0, settings, space, size)
    space.read()
    return losses, gradients


@pytest.mark.parametrize(
    ("steps", "counts", "classes"),
    [
        ([1], [1], 2),
        ([9, 5, 0, 7, 3], [4, 0, 0, 1, 2], 3),
        ([20, 17], [6, 7], 300),
        pytest.param([400, 350], [140, 20], 29, marks=pytest.mark.long),
        pytest.param([1000] * 16, [200] * 16, 29, marks=pytest.mark.card),
    ],
)
def test_ctc(steps, counts, classes):
    random = np.random.default_rng(0)
    logits = device.rounded(random.normal(0, 2, (max(steps), len(steps), classes)), "float")
    labels = [random.integers(1, classes, count).tolist() for count in counts]

    def each(logits):
        return np.array([reference.ctc(logits[:n, i], labels[i]) for i, n in enumerate(steps)])

    losses, gradients = ctc(logits, labels, steps)
    gpu.assert_close(losses, each(logits).real)
    assert_gradient(gradients, lambda logits: each(logits).sum(), logits, 3e-5)


def test_ctc_without_room_for_the_labels_is_infinite():
    losses, gradients = ctc(np.zeros((2, 2, 4)), [[1, 1], [1, 2]], [2, 2])
    np.testing.assert_allclose(losses.read(), [np.inf, np.log(16)], 1e-6)
    np.testing.assert_allclose(gradients.read()[:, 0], 0.25, 1e-6)


@pytest.mark.parametrize(
    ("label", "steps", "cause"),
    [(4, 2, "is no class"), (0, 2, "is the blank"), (1, 3, "longer than the logits")],
)
def test_ctc_answers_bad_labels_with_nans(label, steps, cause, capfd):
    settings, zeros = gpu.create("CTCLossDescriptor"), np.zeros((2, 1, 4))
    source, losses, gradients = Array(zeros), Array(np.zeros(1)), Array(zeros)
    lists = ([label], [1], [steps])
    problem = (source.descriptor, gradients.descriptor, *lists, 0, settings)
    size = gpu.size("GetCTCLossWorkspaceSize", HANDLE, *problem)
    call("CTCLoss", HANDLE, *source, *lists, losses, *gradients, 0, settings, None, size)
    assert np.isnan([*losses.read(), *gradients.read().ravel()]).all()
    assert cause in capfd.readouterr().err
