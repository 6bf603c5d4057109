#pragma once

#include <millrace/nodes/run_options.hpp>

namespace millrace {

/// One unit of `From` is worth `Rate` units of `To`.
struct exchange_rate {
  std::string From;
  std::string To;
  decimal<20, 10> Rate;
};

namespace detail {

struct currency_rates {
  std::string code;
  std::vector<exchange_rate> rates;  // those to `code`
};

/// Empty if a run has none.
inline std::string_view currency_of(const run_settings& settings) {
  return settings.currency ? std::string_view(settings.currency->code) : "";
}

struct run_currency {
  std::shared_ptr<const currency_rates> rates;
  void apply_to(run_settings& settings) const { settings.currency = rates; }
};

}  // namespace detail

/// Gives a run a currency: objects' amounts are converted to it as they are read.
inline detail::run_currency in_currency(const std::string& code, std::span<const exchange_rate> rates) {
  using namespace detail;
  if (code.empty()) fail({"in_currency: the code is empty"});
  currency_rates chosen{code, {}};
  for (const exchange_rate& each : rates) {
    if (each.To != code) continue;
    const auto is_rival = [&](const exchange_rate& earlier) {
      return earlier.From == each.From && earlier.Rate != each.Rate;
    };
    if (each.Rate <= 0 || std::ranges::any_of(chosen.rates, is_rival))
      fail({"in_currency: there must be one rate, above zero, from ", in_quotes(each.From), " to ", code});
    chosen.rates.push_back(each);
  }
  return {std::make_shared<const currency_rates>(std::move(chosen))};
}

}  // namespace millrace
