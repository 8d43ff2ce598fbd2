#include "isa/rules.h"

#include <algorithm>

#include "isa/machine.h"
#include "isa/rule_table.h"
#include "isa/settings.h"

namespace gpu {
namespace {

static_assert(std::ranges::none_of(exemptions, [](const Exemption& exemption) {
    return exemption.reason.empty() ||
           (exemption.kernel.empty() && exemption.before_rocm == Release{});
}));

bool covers_release(const Exemption& exemption) {
    return exemption.before_rocm == Release{} ||
           (rocm_release() != Release{} && rocm_release() < exemption.before_rocm);
}

}  // namespace

Rules Rules::of(const Launch& launch) {
    Rules rules;
    for (const RuleRow& row : rule_table) {
        if ((row.targets & on(launch.target)) != 0) rules.bits_ |= bit_of(row.rule);
    }
    if (!checks_races()) rules.bits_ &= ~(bit_of(Rule::lds_race) | bit_of(Rule::global_race));
    if (!checks_bounds()) rules.bits_ &= ~bit_of(Rule::bounds);

    std::string name;  // It is slow to find, and seldom needed.
    for (const Exemption& exemption : exemptions) {
        if (!rules.has(exemption.rule) || !covers_release(exemption)) continue;
        if (name.empty() && !exemption.kernel.empty()) name = kernel_name(launch.kernel_object);
        if (name.find(exemption.kernel) == std::string::npos) continue;
        if (exemption.only_loads) {
            rules.spared_loads_ |= bit_of(exemption.rule);
        } else {
            rules.bits_ &= ~bit_of(exemption.rule);
        }
    }
    return rules;
}

std::string rule_message(Rule rule, const std::string& what) {
    const std::string name(std::ranges::find(rule_table, rule, &RuleRow::rule)->name);
    return "broke the rule " + name + ": " + what;
}

void stop_for(Rule rule, const Launch& launch, const std::string& what) {
    stop(Verdict::failed,
         "kernel " + kernel_name(launch.kernel_object) + " " + rule_message(rule, what));
}

}  // namespace gpu
