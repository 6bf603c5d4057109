#pragma once

#include <millrace/expr/text_search.hpp>
#include <millrace/record/text_builder.hpp>
#include <millrace/text/regex.hpp>

#include <re2/re2.h>

#include <atomic>
#include <mutex>

namespace millrace::detail {

struct regex::compiled {
  static constexpr int most_groups = 10;
  using groups = std::array<re2::StringPiece, most_groups>;

  /// Literal text, then a group if `group` is not negative.
  struct piece {
    std::string literal;
    int group = -1;
  };

  std::string pattern;
  bool is_literal = false;
  int wanted_group = 0;  // the one to extract, or the highest in the replacement
  std::vector<piece> replacement{1};

  /// Threads that share an RE2 contend for a lock within it, so each has its own, made on first use.
  const RE2& engine() const {
    static std::atomic<std::size_t> threads_seen = 0;
    thread_local const std::size_t thread = threads_seen++;
    copy& mine = copies[thread % copies.size()];
    if (const RE2* ready = mine.ready.load(std::memory_order_acquire)) return *ready;
    std::call_once(mine.made, [&] { mine.ready = &mine.engine.emplace(pattern, RE2::Quiet); });
    return *mine.ready;
  }

  /// The first match from `from` on.
  bool find(text value, std::size_t from, groups& found) const {
    if (!is_literal)
      return engine().Match({value.empty() ? "" : value.data(), value.size()}, from, value.size(),
                            RE2::UNANCHORED, found.data(), wanted_group + 1);
    const std::size_t at = find_text(value.substr(from), pattern);
    if (at != text::npos) found[0] = {value.data() + from + at, pattern.size()};
    return at != text::npos;
  }

  /// Calls `visit(start, end, groups)` for each match while it answers true.
  template <class Visit>
  void for_each_match(text value, const Visit& visit) const {
    groups found;
    for (std::size_t from = 0; find(value, from, found);) {
      const std::size_t start = value.empty() ? 0 : static_cast<std::size_t>(found[0].data() - value.data());
      from = start + found[0].size();
      if (!visit(start, from, found) || (found[0].empty() && from == value.size())) return;
      if (found[0].empty()) from += skip_characters(value.substr(from), 1);
    }
  }

  struct copy {
    std::atomic<const RE2*> ready = nullptr;
    std::once_flag made;
    std::optional<RE2> engine;
  };
  mutable std::array<copy, 61> copies;
};

MILLRACE_DEFINE regex::regex(std::string_view pattern, std::string_view replacement, int group)
    : digest(hash_text(pattern, hash_text(replacement, static_cast<unsigned>(group)))) {
  const auto made = std::make_shared<compiled>();
  const auto refuse = [&](std::string_view why) { fail({"pattern ", in_quotes(pattern), ": ", why}); };
  made->pattern = pattern;
  made->is_literal = !pattern.empty() && pattern.find_first_of("\\^$.|?*+()[]{}") == text::npos;
  made->wanted_group = group;
  if (!made->engine().ok()) refuse(made->engine().error());
  for (std::size_t i = 0; i < replacement.size(); ++i) {
    const char next = i + 1 < replacement.size() ? replacement[i + 1] : '\0';
    if (replacement[i] == '$') {
      if (next < '0' || next > '9')
        refuse("in the replacement, $ comes before a group's number; a dollar sign is \\$");
      made->replacement.back().group = replacement[++i] - '0';
      made->wanted_group = std::max(made->wanted_group, made->replacement.back().group);
      made->replacement.emplace_back();
    } else {
      made->replacement.back().literal +=
          replacement[i] == '\\' && next != '\0' ? replacement[++i] : replacement[i];
    }
  }
  if (made->wanted_group < 0
      || made->wanted_group > std::min(made->engine().NumberOfCapturingGroups(), compiled::most_groups - 1)) {
    refuse(joined({"it has no group ", std::to_string(made->wanted_group),
                   "; 0 is the whole match, and 9 the highest"}));
  }
  compiled_ = made;
}

MILLRACE_DEFINE bool regex::matches(text value) const {
  return compiled_->is_literal ? find_text(value, compiled_->pattern) != text::npos
                               : RE2::PartialMatch({value.data(), value.size()}, compiled_->engine());
}

MILLRACE_DEFINE text regex::extract(text value) const {
  compiled::groups found;
  const re2::StringPiece& group = found[static_cast<std::size_t>(compiled_->wanted_group)];
  return compiled_->find(value, 0, found) ? text(group.data(), group.size()) : text();
}

MILLRACE_DEFINE text regex::replace(arena& scratch, text value) const {
  text_builder result(scratch, value.size() + 16);
  std::size_t copied = 0;
  compiled_->for_each_match(value, [&](std::size_t start, std::size_t end, const compiled::groups& found) {
    result.append(value.substr(copied, start - copied));
    for (const auto& [literal, group] : compiled_->replacement) {
      result.append(literal);
      if (group >= 0)
        result.append(
            {found[static_cast<std::size_t>(group)].data(), found[static_cast<std::size_t>(group)].size()});
    }
    copied = end;
    return true;
  });
  result.append(value.substr(copied));
  return result.finish();
}

MILLRACE_DEFINE list<text> regex::split(arena& scratch, text value, std::int64_t most) const {
  list_builder<text> parts(scratch);
  std::size_t taken = 0;
  compiled_->for_each_match(value,
                            [&](std::size_t start, std::size_t end, const compiled::groups& /*found*/) {
                              if (std::cmp_equal(parts.size() + 1, most)) return false;
                              if (start == end && (start == 0 || start == value.size()))
                                return true;  // as in Spark, no empty part at either end
                              parts.push_back(value.substr(taken, start - taken));
                              taken = end;
                              return true;
                            });
  parts.push_back(value.substr(taken));
  return parts.finish();
}

}  // namespace millrace::detail
