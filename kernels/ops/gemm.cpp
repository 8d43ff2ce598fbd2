// Chooses the kernel for a product of dense matrices and how to split its sums, and launches it.
#include "ops/gemm.h"

#include "ops/gemm_kernel.h"
#include "ops/gemv_kernel.h"

namespace kernels {
namespace gemm {
namespace {

using Kernel = void (*)(Arguments);

struct Tiling {
    int64_t rows, columns;
    int64_t least_rows, least_columns;
    // A work-group takes `step_depth` of the depth at a time. The cycles are a compute unit's.
    int64_t step_depth, step_cycles, fixed_cycles;
    Kernel for_32_bits, for_16_bits;
};

template <class Rows, class Columns>
constexpr Tiling tiling() {
    constexpr int64_t sums = Rows::each * Columns::each;
    constexpr int64_t fetched = (Rows::size + Columns::size) * tile_depth / threads;
    constexpr int64_t arithmetic = tile_depth * sums + 2 * fetched + 16;
    constexpr int64_t lds = 2 * (tile_depth * (Rows::each + Columns::each) + fetched);
    // The two never overlap fully.
    constexpr int64_t step = std::max(arithmetic, lds) + std::min(arithmetic, lds) / 8;
    constexpr int64_t waves = threads / 64;
    return {Rows::size,
            Columns::size,
            fetch_width<Rows>,
            fetch_width<Columns>,
            tile_depth,
            waves * step,
            waves * (200 + 4 * sums),
            multiply_tiles<Tile<uint32_t, Rows, Columns>, Arguments>,
            multiply_tiles<Tile<uint16_t, Rows, Columns>, Arguments>};
}

const std::array<Tiling, 9> tilings = {
    tiling<Side<128, 8>, Side<128, 8>>(), tiling<Side<128, 8>, Side<64, 4>>(),
    tiling<Side<64, 4>, Side<128, 8>>(),  tiling<Side<64, 4>, Side<64, 4>>(),
    tiling<Side<128, 4>, Side<32, 4>>(),  tiling<Side<32, 4>, Side<128, 4>>(),
    tiling<Side<256, 4>, Side<16, 4>>(),  tiling<Side<16, 4>, Side<256, 4>>(),
    tiling<Side<16, 1>, Side<16, 1>>(),
};

Tiling vector_tiling(const Arguments& all) {
    // Enough threads lie side by side in memory to read whole lines, unless the matrix is thin.
    int64_t lanes = all.a.depth_stride == 1 ? 4 : 32;
    while (lanes < threads && threads / lanes >= 2 * int64_t{all.depth}) lanes *= 2;
    while (lanes > 1 && lanes * vector_rows >= 2 * int64_t{all.rows}) lanes /= 2;
    return {lanes * vector_rows,      1,   1,    1,
            threads / lanes,          400, 1000, multiply_vector<uint32_t>,
            multiply_vector<uint16_t>};
}

Operand operand_of(const Gemm::Matrix& matrix, Type type, bool side_is_contiguous) {
    const auto leading = static_cast<uint32_t>(matrix.leading);
    return {address_of(matrix.data), matrix.batch_stride * size_of(type),
            side_is_contiguous ? 1 : leading, side_is_contiguous ? leading : 1};
}

Arguments arguments_of(const Gemm& gemm) {
    require(gemm.output_type == gemm.type || gemm.output_type == Type::float32,
            "a product's output is of neither its operands' type nor float");
    require(std::min({gemm.rows, gemm.columns, gemm.depth, gemm.batches}) >= 0,
            "a product's size is negative");
    require(gemm.a.leading >= (gemm.transpose_a ? gemm.depth : gemm.rows) &&
                gemm.b.leading >= (gemm.transpose_b ? gemm.columns : gemm.depth) &&
                std::min(gemm.c.leading, gemm.d.leading) >= gemm.rows,
            "a leading dimension is shorter than its matrix's columns");
    Arguments all{};
    all.a = operand_of(gemm.a, gemm.type, !gemm.transpose_a);
    all.b = operand_of(gemm.b, gemm.type, gemm.transpose_b);
    all.c = operand_of(gemm.c, gemm.output_type, true);
    all.d = operand_of(gemm.d, gemm.output_type, true);
    all.alpha = gemm.depth > 0 ? gemm.alpha : Gemm::Factor{};
    all.beta = gemm.beta;
    all.type = gemm.type;
    all.output_type = gemm.output_type;
    all.has_pointer_arrays = gemm.has_pointer_arrays;
    all.rows = gemm.rows;
    all.columns = gemm.columns;
    all.depth = gemm.depth;
    if (all.rows == 1) {
        // A vector times a matrix is the transposed problem.
        std::swap(all.a, all.b);
        std::swap(all.rows, all.columns);
        for (Operand* output : {&all.c, &all.d}) {
            std::swap(output->side_stride, output->depth_stride);
        }
    }
    return all;
}

// The last tiles, which would leave compute units idle, are split along the depth.
struct Plan {
    Tiling tiling;
    int64_t whole_tiles, split_tiles, parts, part_steps;

    size_t workspace_bytes() const {
        return split_tiles * parts * tiling.rows * tiling.columns * sizeof(float);
    }
};

class Planner {
  public:
    Planner(const Gemm& gemm, const Arguments& all, size_t workspace)
        : gemm_(gemm), all_(all), workspace_(std::min(workspace, max_gemm_workspace)) {}

    Plan best() {
        if (all_.columns == 1) {
            consider(vector_tiling(all_));
        } else {
            for (const Tiling& tiling : tilings) consider(tiling);
        }
        if (best_.parts == 0) throw Unsupported("a product must have fewer than 2^31 tiles");
        return best_;
    }

  private:
    void consider(const Tiling& tiling) {
        if (all_.rows < tiling.least_rows || all_.columns < tiling.least_columns) return;
        const int64_t each =
            divide_up(all_.rows, tiling.rows) * divide_up(all_.columns, tiling.columns);
        if (each > max_elements / gemm_.batches) return;
        const int64_t tiles = each * gemm_.batches;
        const int64_t units = gemm_.compute_units;
        consider(Plan{tiling, tiles, 0, 1, 0});
        for (const int64_t split : {tiles % units, tiles}) {
            for (int64_t rounds = 1; rounds <= 8 && split > 0; ++rounds) {
                const int64_t wanted = std::min(rounds * units / split, steps(tiling));
                if (wanted < 2) continue;
                const int64_t part_steps = divide_up(steps(tiling), wanted);
                const int64_t parts = divide_up(steps(tiling), part_steps);
                consider(Plan{tiling, tiles - split, split, parts, part_steps});
            }
        }
    }

    void consider(const Plan& plan) {
        if (plan.workspace_bytes() > workspace_) return;
        double cost = cycles(plan.tiling, plan.whole_tiles, steps(plan.tiling));
        if (plan.split_tiles > 0) {
            // The parts are written and read again, by one more launch.
            constexpr double bytes_per_cycle = 200;
            cost += cycles(plan.tiling, plan.split_tiles * plan.parts, plan.part_steps) +
                    launch_cycles +
                    2 * static_cast<double>(plan.workspace_bytes()) / bytes_per_cycle;
        }
        if (best_.parts == 0 || cost < least_cost_) {
            best_ = plan;
            least_cost_ = cost;
        }
    }

    int64_t steps(const Tiling& tiling) const { return divide_up(all_.depth, tiling.step_depth); }

    // Estimates a launch's time on the busiest compute unit.
    double cycles(const Tiling& tiling, int64_t groups, int64_t steps) const {
        if (groups == 0) return 0;
        const int64_t rounds = divide_up(groups, gemm_.compute_units);
        // A step waits for memory. A lone work-group has nothing to fill its waits for the LDS.
        const int64_t latency = 400 + (rounds == 1 ? tiling.step_cycles / 3 : 0);
        // Narrow tiles read an operand many times, and the cache serves only some of that.
        constexpr int64_t bytes_per_cycle = 8;
        const auto fetched = static_cast<int64_t>((tiling.rows + tiling.columns) *
                                                  tiling.step_depth * size_of(gemm_.type));
        const int64_t step = std::max(tiling.step_cycles, fetched / bytes_per_cycle);
        const int64_t group = steps * step + tiling.fixed_cycles;
        return static_cast<double>(rounds) * static_cast<double>(group) +
               static_cast<double>(steps * latency) + launch_cycles;
    }

    static constexpr double launch_cycles = 6000;

    const Gemm& gemm_;
    const Arguments& all_;
    size_t workspace_;
    Plan best_{};
    double least_cost_ = 0;
};

bool is_empty(const Gemm& gemm) { return gemm.rows == 0 || gemm.columns == 0 || gemm.batches == 0; }

void set_tiles(Arguments& all, const Tiling& tiling) {
    const int64_t row_tiles = divide_up(all.rows, tiling.rows);
    const int64_t column_tiles = divide_up(all.columns, tiling.columns);
    all.tile_rows = tiling.rows;
    all.tile_columns = tiling.columns;
    all.batch_tiles = Divider(row_tiles * column_tiles);
    all.band_tiles = Divider(row_tiles * std::min<int64_t>(band_width, column_tiles));
    all.last_band = (column_tiles - 1) / band_width;
    all.last_band_width = Divider((column_tiles - 1) % band_width + 1);
}

}  // namespace
}  // namespace gemm

size_t workspace_bytes(const Gemm& gemm) {
    const gemm::Arguments all = gemm::arguments_of(gemm);
    if (gemm::is_empty(gemm)) return 0;
    return gemm::Planner(gemm, all, max_gemm_workspace).best().workspace_bytes();
}

void multiply(const Context& context, const Gemm& gemm) {
    gemm::Arguments all = gemm::arguments_of(gemm);
    if (gemm::is_empty(gemm)) return;
    const size_t workspace = context.workspace != nullptr ? context.workspace_bytes : 0;
    const gemm::Plan plan = gemm::Planner(gemm, all, workspace).best();
    const gemm::Tiling& tiling = plan.tiling;
    const gemm::Kernel kernel = size_of(gemm.type) == 4 ? tiling.for_32_bits : tiling.for_16_bits;
    gemm::set_tiles(all, tiling);
    all.parts = 1;
    all.part_depth = all.depth;
    for (int64_t first = 0; first < plan.whole_tiles; first += max_groups) {
        const int64_t tiles = std::min(max_groups, plan.whole_tiles - first);
        all.first_tile = first;
        all.launch_tiles = Divider(tiles);
        launch(kernel, tiles, context, all);
    }
    if (plan.split_tiles == 0) return;
    all.first_tile = plan.whole_tiles;
    all.launch_tiles = Divider(plan.split_tiles);
    all.parts = plan.parts;
    all.part_depth = plan.part_steps * tiling.step_depth;
    all.partial = address_of(context.workspace);
    launch(kernel, plan.split_tiles * plan.parts, context, all);
    const int64_t groups = divide_up(tiling.rows * tiling.columns, threads);
    launch(gemm::add_parts, plan.split_tiles * groups, context, all);
}

}  // namespace kernels
