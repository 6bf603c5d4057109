#pragma once

// Amounts, converted to a run's currency as they are read.

#include <millrace/lake/currency.hpp>
#include <millrace/lake/delta/data_reader.hpp>
#include <millrace/lake/objects/definition.hpp>

namespace millrace::detail::objects {

/// Stands between a scan and its request, for which it also reads each row's currency code.
class currency_conversion {
 public:
  /// `origins` gains the code's.
  currency_conversion(const currency_rates& rates, const definition& object,
                      std::vector<delta::origin>& origins, const scan_request& request)
      : rates_(rates),
        request_(request),
        columns_(request.columns.begin(), request.columns.end()),
        wanted_(request.wanted.begin(), request.wanted.end()) {
    const std::size_t code = object.place_of(object.currency_field);
    for (const delta::origin& each : origins) {
      roles_.push_back(each.stored == nullptr                                ? role::other
                       : each.stored->name == object.currency_field          ? role::code
                       : type_of_field(*each.stored) == field_type::currency ? role::amount
                                                                             : role::other);
    }
    std::ranges::copy_if(request.ranges, std::back_inserter(ranges_),
                         [&](const field_range& each) { return roles_[each.field] == role::other; });
    wanted_.push_back(columns_.size());
    columns_.push_back({"the currency code", {kind::text, true}});
    origins.push_back({code == no_column ? nullptr : &object.fields[code],
                       any_value::of_cell(text(object.currency), {kind::text})});
  }

  /// It lasts as long as this does.
  scan_request request() const { return {columns_, wanted_, *this, ranges_}; }

  void operator()(const batch& rows, lane& here) const {
    const arena::scope scope(here.scratch);
    const std::size_t width = request_.wanted.size();
    auto* views = here.scratch.array<column_view>(width);
    for (std::size_t c = 0; c < width; ++c) {
      const column& field = columns_[wanted_[c]];
      views[c] = rows.columns[c];
      if (roles_[wanted_[c]] == role::code)
        views[c] = repeated_cell<text>({text(rates_.code), true}, here.scratch, rows.size);
      if (roles_[wanted_[c]] != role::amount) continue;
      visit_cell_type(field.type, [&]<class Cell>(Cell) {
        if constexpr (pq::exact_cell<Cell> || std::floating_point<Cell>) {
          auto* cells = here.scratch.array<Cell>(rows.size);
          for (std::size_t i = 0; i < rows.size; ++i) {
            cells[i] = views[c].valid[i]
                           ? converted(views[c].as<Cell>()[i],
                                       rate_for(rows.columns[width].get<maybe<text>>(i), field), field)
                           : Cell{};
          }
          views[c].cells = cells;
        }
      });
    }
    request_.deliver({rows.size, {views, width}}, here);
  }

 private:
  enum class role : std::uint8_t { other, amount, code };
  using rate = decltype(exchange_rate::Rate);

  rate rate_for(const maybe<text>& code, const column& field) const {
    if (!code.valid || code.value.empty()) fail({"an amount in ", field.name, " has no currency code"});
    if (code.value == rates_.code) return 1;
    const auto found = std::ranges::find(rates_.rates, code.value,
                                         [](const exchange_rate& each) { return text(each.From); });
    if (found == rates_.rates.end())
      fail({"there is no rate from ", in_quotes(code.value), " to ", rates_.code});
    return found->Rate;
  }

  /// Rounded once, to the field's scale.
  template <class Cell>
  static Cell converted(Cell amount, rate by, const column& field) {
    if constexpr (std::floating_point<Cell>) {
      return static_cast<Cell>(amount * units_to_double(by.units(), rate::scale));
    } else {
      int128 product = 0;
      bool overflows = __builtin_mul_overflow(int128{amount}, by.units(), &product);
      product = shift_units(product, -rate::scale);
      overflows |=
          __builtin_add_overflow(product, 0, &amount) || !fits_digits(product, field.type.shape.precision);
      if (overflows)
        fail({"a converted amount in ", field.name, " does not fit ", name_of(field.type).view()});
      return amount;
    }
  }

  const currency_rates& rates_;
  const scan_request& request_;
  std::vector<column> columns_;
  std::vector<std::size_t> wanted_;
  std::vector<field_range> ranges_;
  std::vector<role> roles_;  // of each of the request's columns
};

}  // namespace millrace::detail::objects
