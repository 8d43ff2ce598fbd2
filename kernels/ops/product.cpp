// Chooses a product's kernel, and launches it.
#include "ops/product.h"

#include <cstdlib>

#include "ops/product_kernel.h"

namespace kernels {
namespace product {
namespace {

using Kernel = void (*)(Arguments);

struct Tiling {
    int64_t rows, columns;
    // An estimate of a thread's instructions for each panel.
    int64_t step_cost;
    Kernel for_32_bits, for_16_bits;
};

template <class Rows, class Columns>
constexpr Tiling tiling() {
    constexpr int64_t fetches = 8 * Run<Rows>::length + 11 * Run<Columns>::length;
    constexpr int64_t arithmetic = tile_depth * Rows::each * Columns::each + fetches + 32;
    constexpr int64_t lds = 2 * tile_depth * (Rows::each + Columns::each) + fetches;
    return {Rows::size, Columns::size, std::max(arithmetic, lds),
            multiply_tiles<Tile<uint32_t, Rows, Columns>, Arguments>,
            multiply_tiles<Tile<uint16_t, Rows, Columns>, Arguments>};
}

// The last two are for groups of very few channels, and for their filters' gradients.
const std::array<Tiling, 6> tilings = {
    tiling<Side<128, 8>, Side<128, 8>>(), tiling<Side<64, 4>, Side<128, 8>>(),
    tiling<Side<64, 4>, Side<64, 4>>(),   tiling<Side<32, 4>, Side<128, 4>>(),
    tiling<Side<4, 4>, Side<256, 1>>(),   tiling<Side<16, 1>, Side<16, 1>>(),
};

// The digit with the shortest stride in the right operand changes fastest.
Axis axis_of(std::vector<Digit> digits) {
    require(digits.size() <= 4, "an index of a product has more than four digits");
    std::stable_sort(digits.begin(), digits.end(), [](const Digit& a, const Digit& b) {
        return std::abs(a.right_stride) < std::abs(b.right_stride);
    });
    Axis axis{};
    axis.count = 1;
    for (const Digit& digit : digits) {
        if (digit.size == 1) continue;
        axis.count *= digit.size;
        Axis::Step& step = axis.digits[axis.digit_count++];
        step.size = Divider(digit.size);
        step.right_stride = digit.right_stride;
        step.other_stride = digit.other_stride;
        std::copy(digit.moves.begin(), digit.moves.end(), step.moves);
    }
    return axis;
}

// How often neighbouring threads would change cache lines, if they fetched along this axis.
int scatter(const Axis& axis, uint32_t Axis::Step::* stride) {
    constexpr uint32_t line = 16;
    int changes = 0;
    uint32_t previous = 0;
    for (uint32_t index = 1; index < tile_depth; ++index) {
        uint32_t offset = 0;
        for (uint32_t i = 0, rest = index; i < axis.digit_count; ++i) {
            offset += rest % axis.digits[i].size.divisor * axis.digits[i].*stride;
            rest /= axis.digits[i].size.divisor;
        }
        changes += index >= axis.count || offset / line != previous / line;
        previous = offset;
    }
    return changes;
}

Operand operand_of(const Product::Operand& operand) {
    return {operand.data, static_cast<uint32_t>(operand.start),
            static_cast<uint32_t>(operand.group_stride), static_cast<uint32_t>(operand.row_stride)};
}

Arguments arguments_of(const Product& product) {
    Arguments all{};
    all.left = operand_of(product.left);
    all.right = operand_of(product.right);
    all.output = operand_of(product.output);
    all.bias = product.bias;
    all.type = product.type;
    all.output_type = product.output_type;
    all.columns = axis_of(product.columns);
    all.depth = axis_of(product.depth);
    const auto right = &Axis::Step::right_stride;
    const Axis rows = axis_of({{product.rows, product.left.row_stride, 0}});
    all.left_along_depth = scatter(all.depth, &Axis::Step::other_stride) <= scatter(rows, right);
    all.right_along_depth = scatter(all.depth, right) < scatter(all.columns, right);
    std::copy(product.origin.begin(), product.origin.end(), all.origin);
    std::copy(product.bounds.begin(), product.bounds.end(), all.bounds);
    const auto stays = [](const Digit& digit) { return digit.size == 1 || digit.moves[0] == 0; };
    all.is_flat = all.origin[0] < all.bounds[0] &&
                  std::all_of(product.columns.begin(), product.columns.end(), stays) &&
                  std::all_of(product.depth.begin(), product.depth.end(), stays);
    all.rows = Divider(product.rows);
    all.groups = Divider(product.groups);
    all.outputs = product.groups * product.rows * all.columns.count;
    return all;
}

struct Plan {
    const Tiling* tiling;
    int64_t blocks, parts, part_depth;
};

// Those of the RX 580 and the RX 5700 XT. One plan serves all cards, so that sums have one order.
constexpr std::array<int64_t, 2> compute_units = {36, 40};
constexpr size_t max_workspace = size_t{16} << 20;

int64_t tiles_of(const Tiling& tiling, const Arguments& all) {
    return all.groups.divisor * divide_up(all.rows.divisor, tiling.rows) *
           divide_up(all.columns.count, tiling.columns);
}

Plan plan_with(const Tiling& tiling, const Arguments& all, int64_t wanted_parts) {
    const int64_t steps = std::max<int64_t>(divide_up(all.depth.count, tile_depth), 1);
    const int64_t part_steps = divide_up(steps, std::max<int64_t>(wanted_parts, 1));
    const int64_t parts = divide_up(steps, part_steps);
    return {&tiling, tiles_of(tiling, all) * parts, parts, part_steps * tile_depth};
}

// An estimate of the instructions that a thread's place on the busiest compute unit runs.
double cost(const Plan& plan, const Arguments& all) {
    const Tiling& tiling = *plan.tiling;
    const int64_t steps = plan.part_depth / tile_depth;
    const int64_t block =
        steps * tiling.step_cost + 200 + 10 * tiling.rows * tiling.columns / threads;
    double rounds = 0;
    for (const int64_t units : compute_units) rounds += divide_up(plan.blocks, units);
    // Each step waits for memory, and parts are written and read again by one more launch.
    const int64_t waits = steps * 150;
    const int64_t adding = plan.parts > 1 ? 1500 + plan.parts * all.outputs / 128 : 0;
    return rounds / compute_units.size() * block + waits + adding;
}

Plan best_plan(const Arguments& all, size_t workspace) {
    const auto most_parts =
        static_cast<int64_t>(std::min(workspace, max_workspace) / (all.outputs * sizeof(float)));
    Plan best = plan_with(tilings[0], all, 1);
    for (const Tiling& tiling : tilings) {
        for (int64_t rounds = 0; rounds <= 10; ++rounds) {
            const int64_t parts = rounds * compute_units[0] / tiles_of(tiling, all);
            const Plan plan = plan_with(tiling, all, std::min(parts, most_parts));
            if (cost(plan, all) < cost(best, all)) best = plan;
        }
    }
    return best;
}

}  // namespace
}  // namespace product

size_t workspace_bytes(const Product& product) {
    const product::Arguments all = product::arguments_of(product);
    if (all.outputs == 0) return 0;
    const int64_t parts = product::best_plan(all, product::max_workspace).parts;
    return parts > 1 ? parts * all.outputs * sizeof(float) : 0;
}

void multiply(const Context& context, const Product& product) {
    require(product.output_type == product.type || product.output_type == Type::float32,
            "a product's output is of neither its operands' type nor float");
    product::Arguments all = product::arguments_of(product);
    if (all.outputs == 0) return;
    const product::Plan plan =
        product::best_plan(all, context.workspace != nullptr ? context.workspace_bytes : 0);
    all.row_tiles = Divider(divide_up(product.rows, plan.tiling->rows));
    all.column_tiles = Divider(divide_up(all.columns.count, plan.tiling->columns));
    all.parts = plan.parts;
    all.part_depth = plan.part_depth;
    all.partial = static_cast<float*>(context.workspace);
    const product::Kernel kernel =
        size_of(product.type) == 4 ? plan.tiling->for_32_bits : plan.tiling->for_16_bits;
    for (int64_t first = 0; first < plan.blocks; first += max_groups) {
        all.first_block = first;
        launch(kernel, std::min(max_groups, plan.blocks - first), context, all);
    }
    if (plan.parts > 1) {
        // There each thread has a tile of one element.
        all.column_tiles = Divider(all.columns.count);
        launch_each(product::add_parts, all.outputs, context, all);
    }
}

}  // namespace kernels
