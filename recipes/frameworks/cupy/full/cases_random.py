"""Random numbers, from rocRAND and from CuPy's own kernels, against the laws of NumPy's."""

import functools

import cupy
import numpy as np
from cupy.cuda import curand
from rocmbuild_full import case, close, equal, expect

METHODS = ("XORWOW", "MRG32K3A", "MTGP32", "MT19937", "PHILOX4_32_10")
LAWS = {
    "random": (),
    "standard_normal": (),
    "exponential": (2,),
    "gamma": (0.7,),
    "beta": (2, 5),
    "chisquare": (4,),
    "poisson": (30,),
    "binomial": (200, 0.3),
    "geometric": (0.2,),
    "hypergeometric": (30, 50, 20),
    "logseries": (0.8,),
}


@functools.cache
def sorted_sample(law, *arguments):
    return np.sort(getattr(np.random.default_rng(0), law)(*arguments, size=500_000))


def assert_law(drawn, law, *arguments):
    drawn, reference = drawn.get(), sorted_sample(law, *arguments)
    quantiles = reference[5000::10_000]
    shares = [np.searchsorted(np.sort(x), quantiles, "right") / len(x) for x in (drawn, reference)]
    # Dvoretzky, Kiefer and Wolfowitz: a true sample strays so far less than once in a million.
    close(*shares, rtol=0, atol=2.7 * (len(drawn) ** -0.5 + len(reference) ** -0.5))
    expect(np.isfinite(drawn).all(), "A number is not finite.")
    neighbours = np.corrcoef(drawn[1:], drawn[:-1])[0, 1]
    expect(abs(neighbours) < 6 * len(drawn) ** -0.5, f"Neighbours correlate by {neighbours}.")


# In the longer run, each of a generator's threads draws more than once.
@case(method=METHODS)
def rocrand(method):
    state = cupy.random.RandomState(1, getattr(curand, f"CURAND_RNG_PSEUDO_{method}"))
    for size in (5001, 600_000):
        for dtype in "fd":
            assert_law(state.random_sample(size, dtype), "random")
            assert_law(state.standard_normal(size, dtype), "standard_normal")
            assert_law(state.lognormal(0.5, 0.25, size, dtype), "lognormal", 0.5, 0.25)
        assert_law(state.randint(0, 1000, size), "integers", 0, 1000)
    # Threads with one state would pass all of the above.
    distinct = len(np.unique(state.random_sample(size).get()))
    expect(distinct > 0.999 * size, f"Only {distinct} numbers are distinct.")


@case(law=list(LAWS))
def random_state(law):
    draw = getattr(cupy.random.RandomState(1), "random_sample" if law == "random" else law)
    assert_law(draw(*LAWS[law], size=20_000), law, *LAWS[law])


@case(bits=["XORWOW", "MRG32k3a", "Philox4x3210"])
def generator(bits):
    # With few states, each draws several numbers.
    source = cupy.random.Generator(getattr(cupy.random, bits)(1, size=3072))
    for law, arguments in LAWS.items():
        assert_law(getattr(source, law)(*arguments, size=20_000), law, *arguments)
    for high in (10, 2**40):
        assert_law(source.integers(0, high, 20_000), "integers", 0, high)


@case()
def default_generator():
    assert_law(cupy.random.default_rng(1).random(20_000), "random")


@case()
def permutation():
    order = cupy.random.RandomState(1).permutation(20_000).get()
    equal(np.sort(order), np.arange(20_000))
    expect(abs(np.corrcoef(order, np.arange(20_000))[0, 1]) < 0.05, "It is nearly in order.")
