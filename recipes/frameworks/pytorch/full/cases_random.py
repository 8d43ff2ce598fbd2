"""Random numbers. The GPU has another generator, so only their distributions can be compared."""

import numpy
import torch
from both import DOUBLE, FLOAT, HALF, agree
from rocmbuild_full import case, equal, expect
from torch.nn import functional

COUNT = 40_000
# Two samples of one distribution are further apart once in 10**9 (Kolmogorov and Smirnov).
FURTHEST = 3.3 * (2 / COUNT) ** 0.5


def with_weights(ones, count):
    return (torch.arange(count).to(ones) % 7).expand(len(ones) // 10, count)


DRAWS = {
    "uniform": lambda ones: ones.uniform_(-1, 3),
    "normal": lambda ones: ones.normal_(1, 2),
    "strided_normal": lambda ones: ones.repeat(2)[::2].normal_(),
    "log_normal": lambda ones: ones.log_normal_(0, 0.5),
    "exponential": lambda ones: ones.exponential_(2),
    "cauchy": lambda ones: ones.cauchy_(),
    "geometric": lambda ones: ones.geometric_(0.3),
    "integers": lambda ones: ones.long().random_(-5, 50),
    "wide_integers": lambda ones: ones.long().random_(2**50),
    "bernoulli": lambda ones: ones.bernoulli_(0.3),
    "bernoulli_tensor": lambda ones: torch.bernoulli(ones * 0.3),
    "poisson": lambda ones: torch.poisson(ones * 3),
    "large_poisson": lambda ones: torch.poisson(ones * 100),
    "binomial": lambda ones: torch.binomial(ones * 9, ones * 0.3),
    "large_binomial": lambda ones: torch.binomial(ones * 200, ones * 0.4),
    "gamma": lambda ones: torch._standard_gamma(ones * 2.5),
    "small_gamma": lambda ones: torch._standard_gamma(ones * 0.6),
    "dirichlet": lambda ones: torch._sample_dirichlet(ones.view(-1, 4) * 2),
    "dropout": lambda ones: functional.dropout(ones, 0.25),
    "unaligned_dropout": lambda ones: functional.dropout(ones[1:], 0.25),
    "rrelu": lambda ones: functional.rrelu(-ones, training=True),
    "multinomial": lambda ones: torch.multinomial(with_weights(ones, 30), 10, True),
    "long_multinomial": lambda ones: torch.multinomial(
        with_weights(ones, 1100)[:2], COUNT // 2, True
    ),
    "multinomial_once": lambda ones: torch.multinomial(with_weights(ones, 5).repeat(10, 1), 1),
}


def distance(first, second):
    """Return the largest difference between two samples' cumulative distributions."""
    samples = [numpy.sort(sample.cpu().double().flatten().numpy()) for sample in (first, second)]
    points = numpy.concatenate(samples)
    shares = [sample.searchsorted(points, "right") / len(sample) for sample in samples]
    return numpy.abs(shares[0] - shares[1]).max()


def compare(draw, dtype):
    torch.manual_seed(0)
    got, again = (draw(torch.ones(COUNT, dtype=dtype, device="cuda")) for _ in range(2))
    want = draw(torch.ones(COUNT, dtype=DOUBLE if dtype == DOUBLE else FLOAT)).to(got.dtype)
    found = distance(got, want)
    expect(found < FURTHEST, f"the distributions are {found:.3f} apart")
    expect(not torch.equal(got.cpu(), again.cpu()), "two draws are the same")
    torch.manual_seed(0)
    agree(draw(torch.ones(COUNT, dtype=dtype, device="cuda")), got, 0, "the same seed")


@case(draw=DRAWS, dtype={"float32": FLOAT, "float64": DOUBLE})
def distribution(draw, dtype):
    compare(draw, dtype)


@case(draw={name: DRAWS[name] for name in ("uniform", "normal", "bernoulli", "dropout")})
def distribution_of_halves(draw):
    compare(draw, HALF)


@case()
def dropout_gradient():
    values = torch.ones(5001, device="cuda", requires_grad=True)
    kept = functional.dropout(values, 0.5)
    kept.sum().backward()
    agree(values.grad, kept, 0)


@case(count=[10, 999, 5000, 100_000])
def permutation(count):
    torch.manual_seed(0)
    order = torch.randperm(count, device="cuda").cpu().numpy()
    equal(numpy.sort(order), numpy.arange(count))
    correlation = numpy.corrcoef(order, numpy.arange(count))[0, 1]
    expect(abs(correlation) < min(0.99, 6 / count**0.5), f"the correlation is {correlation}")
