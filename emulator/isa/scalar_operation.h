// Makes an operation of a function from a wave and up to two scalars.
#pragma once

#include <type_traits>
#include <utility>

#include "isa/operations.h"

namespace gpu {

template <typename T>
constexpr Type scalar_type() {
    if constexpr (std::is_void_v<T>) {
        return Type::none;
    } else if constexpr (sizeof(T) == 8) {
        return std::is_signed_v<T> ? Type::i64 : Type::u64;
    } else {
        return std::is_signed_v<T> ? Type::i32 : Type::u32;
    }
}

template <typename Function, typename Result, typename... Sources>
Operation scalar_operation(Result (Function::* /*signature*/)(Wave&, Sources...) const) {
    const Handler run = [](Wave& wave, const Step& step) {
        [&]<size_t... n>(std::index_sequence<n...>) {
            if constexpr (std::is_void_v<Result>) {
                Function{}(wave, step.get<ScalarSources>()[n].template read<Sources>(wave)...);
            } else {
                wave.set(
                    step.target,
                    Function{}(wave, step.get<ScalarSources>()[n].template read<Sources>(wave)...));
            }
        }(std::index_sequence_for<Sources...>{});
    };
    return {run, scalar_type<Result>(), {scalar_type<Sources>()...}};
}

template <typename Function>
Operation once(Function /*function*/) {
    return scalar_operation(&Function::operator());
}

}  // namespace gpu
