#pragma once

// JSON objects into batches.

#include <millrace/io/files/bad_rows.hpp>
#include <millrace/io/files/field_matching.hpp>
#include <millrace/io/files/value_parser.hpp>
#include <millrace/io/json/plain_text.hpp>

#include <boost/unordered/unordered_flat_map.hpp>

namespace millrace::detail::jsonl {

namespace ondemand = simdjson::ondemand;

inline constexpr std::size_t most_depth = 1000;

/// Why a row is bad. The decoder throws it.
struct bad_object {
  std::string reason;
  std::string column{};
  std::string value{};
};

inline void require(simdjson::error_code problem) {
  if (problem == simdjson::SUCCESS) [[likely]]
    return;
  throw bad_object{problem == simdjson::UTF8_ERROR
                       ? std::string(not_utf8)
                       : joined({"it is not one JSON object: ", simdjson::error_message(problem)})};
}

inline void require_shallow(std::string_view json) {
  std::size_t depth = 0;
  bool is_quoted = false;
  for (std::size_t i = 0; i < json.size(); ++i) {
    is_quoted ^= json[i] == '"';
    if (is_quoted) {
      i += json[i] == '\\' ? 1U : 0U;
    } else if (json[i] == ']' || json[i] == '}') {
      --depth;
    } else if ((json[i] == '[' || json[i] == '{') && ++depth > most_depth) {
      throw bad_object{"the JSON is nested more than 1,000 deep"};
    }
  }
}

/// Calls `visit(field)` for each member of the object that `json` is. simdjson's padding must follow it.
template <class Visit>
void for_each_member(ondemand::parser& parser, std::string_view json, const Visit& visit) {
  if (json.size() > 2 * most_depth) require_shallow(json);
  ondemand::document document;
  require(parser.iterate(json.data(), json.size(), json.size() + simdjson::SIMDJSON_PADDING).get(document));
  ondemand::object object;
  if (const auto problem = document.get_object().get(object); problem != simdjson::SUCCESS) {
    if (json.find('\0') != std::string_view::npos) require(simdjson::UTF8_ERROR);
    throw bad_object{joined({in_quotes(json), " is not a whole JSON object, as each line of JSON Lines is"})};
  }
  for (auto member : object) {
    require(member.error());
    visit(member.value_unsafe());
  }
  if (!document.at_end()) throw bad_object{"text follows the JSON object"};
}

/// One thread's. Text points into the JSON, or into `scratch`.
class decoder {
 public:
  decoder(const scan_request& request, const text_settings& settings)
      : request_(request), settings_(settings), was_seen_(request.columns.size()) {
    for (const std::size_t field : request.wanted) {
      const data_type& type = request.columns[field].type;
      slots_.push_back({&request.columns[field],
                        {settings, type, false},
                        {number_settings(), type, false},
                        visit_cell_type(type, []<class Cell>(Cell) { return &decoder::store<Cell>; })});
    }
  }

  std::size_t size() const { return size_; }
  /// Whether any object has had a key for a field.
  bool has_seen(std::size_t field) const { return was_seen_[field]; }

  void start_batch(arena& scratch) {
    scratch_ = &scratch;
    size_ = 0;
    for (slot& each : slots_) {
      each.cells = scratch.allocate(batch_rows * cell_size(each.field->type), alignof(int128));
      each.valid = scratch.array<bool>(batch_rows);
    }
  }

  /// Adds a row, or throws a bad_object and adds none. A control character and simdjson's padding must follow
  /// `json`.
  void add(std::string_view json, bool is_known_utf8) {
    if (!is_known_utf8 || !read_flat_object(json)) read_any_object(json);
    for (slot& each : slots_) {
      if (each.filled_by == match::none) (this->*each.store)(each, {}, spelled::missing);
    }
    ++size_;
  }

  batch rows() const {
    auto* views = scratch_->array<column_view>(slots_.size());
    for (std::size_t c = 0; c < slots_.size(); ++c) views[c] = {slots_[c].cells, slots_[c].valid};
    return {size_, {views, slots_.size()}};
  }

 private:
  enum class match : std::uint8_t { none, loose, exact };

  enum class spelled : std::uint8_t { missing, bare, quoted };

  struct slot {
    const column* field;
    value_parser from_text;
    value_parser from_number;
    void (decoder::*store)(slot&, std::string_view, spelled);
    void* cells = nullptr;
    bool* valid = nullptr;
    match filled_by = match::none;
  };
  struct known_key {
    std::string spelling;
    std::size_t slot = no_column;
    match quality = match::none;
  };

  static text_settings number_settings() { return text_settings_from(decimal_point('.')); }

  /// Null if the key's value is not wanted.
  slot* claim(const known_key& key) {
    if (key.slot == no_column) return nullptr;
    slot& into = slots_[key.slot];
    if (into.filled_by == key.quality) throw bad_object{joined({"two keys fit field ", into.field->name})};
    if (into.filled_by > key.quality) return nullptr;
    into.filled_by = key.quality;
    return &into;
  }

  /// The common case, in a third of simdjson's time for so short a document: keys that the last object read
  /// the long way had, in that order, and no escape or nesting. False leaves the verdict to read_any_object.
  bool read_flat_object(std::string_view json) {
    for (slot& each : slots_) each.filled_by = match::none;
    const char* at = json.data();
    const char* const end = at + json.size() - json.ends_with('\r');
    const auto take = [&](char letter) {
      if (*at != letter) return false;
      at += at[1] == ' ' ? 2 : 1;
      return true;
    };
    if (!take('{')) return false;
    for (const known_key& key : expected_) {
      const std::size_t size = key.spelling.size();
      if (end - at < static_cast<std::ptrdiff_t>(size + 2) || *at != '"' || at[size + 1] != '"'
          || !same_text({at + 1, size}, key.spelling))
        continue;
      at += size + 2;
      if (!take(':')) return false;
      const bool is_string = *at == '"';
      const char* const first = at + is_string;
      if (is_string) {
        at = next_special(first);
      } else {
        while (is_bare_letter[static_cast<unsigned char>(*at)]) ++at;
      }
      const std::string_view token(first, at);
      if (is_string ? *at++ != '"' : token.empty() || (*at != ',' && *at != '}')) return false;
      if (slot* into = claim(key))
        (this->*into->store)(*into, token, is_string ? spelled::quoted : spelled::bare);
      if (!take(',')) return *at == '}' && at + 1 == end;
    }
    return false;
  }

  void read_any_object(std::string_view json) {
    for (slot& each : slots_) each.filled_by = match::none;
    std::size_t position = 0;
    for_each_member(parser_, json, [&](ondemand::field& member) {
      slot* into = claim(key_at(position++, member));
      if (into == nullptr) return;
      const bool is_string = member.value().raw_json_token().starts_with('"');
      std::string_view token;
      require(is_string ? member.value().get_string().get(token) : member.value().raw_json().get(token));
      (this->*into->store)(*into, is_string ? scratch_->copy(token) : trimmed(token, " \t\r\n"),
                           is_string ? spelled::quoted : spelled::bare);
    });
  }

  const known_key& key_at(std::size_t position, ondemand::field& member) {
    const std::string_view spelling = member.escaped_key();
    if (position < expected_.size() && same_text(expected_[position].spelling, spelling))
      return expected_[position];
    if (known_.size() > 10'000) known_.clear();  // keys that are data must not fill the memory
    const auto [found, is_new] = known_.try_emplace(std::string(spelling));
    if (is_new) {
      std::string_view name;
      require(member.unescaped_key().get(name));
      found->second = identify(std::string(name));
      found->second.spelling = spelling;
    }
    if (position == expected_.size()) expected_.emplace_back();
    return expected_[position] = found->second;
  }

  known_key identify(const std::string& name) {
    const std::vector<std::size_t> fits = match_fields(request_.columns, {&name, 1}).columns;
    const auto exact = std::ranges::find(request_.columns, name, &column::name);
    const bool is_exact = exact != request_.columns.end();
    const auto field = static_cast<std::size_t>(is_exact ? exact - request_.columns.begin()
                                                         : std::ranges::find(fits, 0) - fits.begin());
    if (field == fits.size()) return {};
    was_seen_[field] = true;
    const auto wanted = std::ranges::find(request_.wanted, field);
    if (wanted == request_.wanted.end()) return {};
    return {{},
            static_cast<std::size_t>(wanted - request_.wanted.begin()),
            is_exact ? match::exact : match::loose};
  }

  /// In a text field, any value but a string reads as its own JSON.
  template <class Cell>
  void store(slot& into, std::string_view token, spelled how) {
    Cell& cell = static_cast<Cell*>(into.cells)[size_];
    const bool is_null = how == spelled::quoted ? (!std::same_as<Cell, text> && token.empty())
                                                      || std::ranges::count(settings_.null_values, token) > 0
                                                : how == spelled::missing || token == "null";
    into.valid[size_] = !is_null || (std::same_as<Cell, bool> && settings_.blank_is_false);
    if (is_null) {
      cell = {};
      if (into.valid[size_] || into.field->type.nullable) return;
      throw bad_object{joined({into.field->name, how == spelled::missing ? " is missing" : " is null",
                               ", but the field is not a std::optional"})};
    }
    if constexpr (std::same_as<Cell, text>) {
      if (how == spelled::bare && !scan_number(token).valid)
        require(validator_.parse(token.data(), token.size()).error());
      set_value(cell, text(token));
    } else if (const misread problem =
                   (how == spelled::quoted ? into.from_text : into.from_number).parse(token, cell);
               problem != misread::none) {
      throw bad_object{explain(problem, into.field->type), std::string(into.field->name), std::string(token)};
    }
  }

  /// Those of numbers, true, false and null.
  static constexpr auto is_bare_letter = [] {
    std::array<bool, 256> table{};
    for (const char letter : std::string_view("0123456789+-.Eaeflnrstu"))
      table[static_cast<unsigned char>(letter)] = true;
    return table;
  }();

  scan_request request_;
  const text_settings& settings_;
  std::vector<slot> slots_;
  std::vector<bool> was_seen_;
  std::vector<known_key> expected_;
  boost::unordered_flat_map<std::string, known_key> known_;
  ondemand::parser parser_;
  simdjson::dom::parser validator_;
  arena* scratch_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace millrace::detail::jsonl
