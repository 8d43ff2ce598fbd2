// histogram_test SIZE: compares the GPU's counts of SIZE random bytes with the CPU's.
#include "histogram.h"

#include <iostream>
#include <random>
#include <string>

int main(int argc, char** argv) {
    std::vector<std::uint8_t> bytes(argc > 1 ? std::stoul(argv[1]) : 1000);
    std::mt19937 random(1);
    Counts expected{};
    for (auto& byte : bytes) {
        byte = static_cast<std::uint8_t>(random());
        ++expected[byte];
    }
    if (histogram(bytes) != expected) {
        std::cerr << "The GPU's counts differ from the CPU's.\n";
        return 1;
    }
}
