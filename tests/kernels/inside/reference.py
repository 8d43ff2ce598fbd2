"""The operations on the CPU, in double. Most take complex numbers too, which gives their
derivatives without a second implementation."""

import numpy as np


def slope(function, values, direction):
    """The derivative of a real function along a direction, by a complex step."""
    return function(values + 1e-30j * direction).imag / 1e-30


def _windows(shape, outputs, window, padding, stride, dilation):
    """Returns zeros for the padded input, the input's place in them, and each tap's slices."""
    lengths = [
        max(size + pad, (count - 1) * step + (taps - 1) * gap + 1)
        for size, count, taps, pad, step, gap in zip(
            shape[2:], outputs, window, padding, stride, dilation, strict=True
        )
    ]
    inner = (..., *(slice(pad, pad + n) for pad, n in zip(padding, shape[2:], strict=True)))
    taps = {
        tap: (
            ...,
            *(
                slice(at * gap, at * gap + (count - 1) * step + 1, step)
                for at, count, step, gap in zip(tap, outputs, stride, dilation, strict=True)
            ),
        )
        for tap in np.ndindex(*window)
    }
    return np.zeros((*shape[:2], *lengths)), inner, taps


def convolution(x, w, dy, padding, stride, dilation, groups):
    """Returns y, dx and dw."""
    padded, inner, taps = _windows(x.shape, dy.shape[2:], w.shape[2:], padding, stride, dilation)
    dx, dw = np.zeros_like(padded), np.zeros_like(w)
    padded[inner] = x
    area = np.prod(dy.shape[2:])
    outputs = dy.reshape(len(x), groups, len(w) // groups, area)
    y = np.zeros_like(outputs)
    for tap, seen in taps.items():
        inputs = padded[seen].reshape(len(x), groups, w.shape[1], area)
        weights = np.ascontiguousarray(w[(..., *tap)]).reshape(groups, -1, w.shape[1])
        y += weights @ inputs
        dx[seen] += (weights.mT @ outputs).reshape(dx[seen].shape)
        dw[(..., *tap)] = (outputs @ inputs.mT).sum(0).reshape(w.shape[:2])
    return y.reshape(dy.shape), dx[inner], dw


def pooling(x, dy, is_maximum, window, padding, stride):
    """Returns y and dx."""
    padded, inner, taps = _windows(
        x.shape, dy.shape[2:], window, padding, stride, [1] * len(window)
    )
    dx = np.zeros_like(padded)
    padded[...] = np.nan
    padded[inner] = x
    seen = np.stack([padded[where] for where in taps.values()])
    if is_maximum:
        y = np.fmax.reduce(seen)
        shares = (seen == y) & ((seen == y).cumsum(0) == 1)
    else:
        y = np.nanmean(seen, 0)
        shares = ~np.isnan(seen) / (~np.isnan(seen)).sum(0)
    for share, where in zip(shares, taps.values(), strict=True):
        dx[where] += share * dy
    return y, dx[inner]


def channel_mean(x):
    return x.mean((0, *range(2, x.ndim)), keepdims=True)


def batch_norm(x, scale, bias, epsilon):
    centred = x - channel_mean(x)
    return centred / np.sqrt(channel_mean(centred**2) + epsilon) * scale + bias


def response_norm(x, radius, bias, alpha, beta):
    sums = [
        (x[:, max(channel - radius, 0) : channel + radius + 1] ** 2).sum(1)
        for channel in range(x.shape[1])
    ]
    return x / (bias + alpha * np.stack(sums, 1)) ** beta


def _sigmoid(x):
    return 1 / (1 + np.exp(-x))


def recurrent(cell, x, weights, h, c):
    """Returns y and the last h and c."""
    inputs, units = x.shape[2], h.shape[1]
    width = units * (4 if cell == "lstm" else 3)
    w, u, b, d = np.split(weights, np.cumsum([width * inputs, width * units, width]))
    y = []
    for step in x:
        new = step @ w.reshape(width, inputs).T + b
        old = h @ u.reshape(width, units).T + d
        if cell == "lstm":
            enter, forget, leave, candidate = np.split(new + old, 4, 1)
            c = _sigmoid(forget) * c + _sigmoid(enter) * np.tanh(candidate)
            h = _sigmoid(leave) * np.tanh(c)
        else:
            update, reset, _ = np.split(_sigmoid(new + old), 3, 1)
            h = update * h + (1 - update) * np.tanh((new + np.tile(reset, 3) * old)[:, -units:])
        y.append(h)
    return np.stack(y), h, c


def ctc(logits, labels):
    """The loss of one sequence."""
    states = np.zeros(2 * len(labels) + 1, int)
    states[1::2] = labels
    may_skip = states != np.concatenate([[0, 0], states])[:-2]
    # Before the first step, all is in the first blank. Long doubles need no logarithms.
    paths = np.zeros(len(states), np.clongdouble)
    paths[0] = 1
    for step in np.exp(logits):
        earlier = np.concatenate([[0, 0], paths])
        paths = (paths + earlier[1:-1] + may_skip * earlier[:-2]) * (step / step.sum())[states]
    return complex(-np.log(paths[-2:].sum()))
