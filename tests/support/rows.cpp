#include "rows.hpp"

#include <fmt/ranges.h>

namespace support {
namespace {

using namespace millrace::detail;

class line_writer final : public batch_writer {
 public:
  line_writer(std::vector<std::string>& lines, column_span columns) : lines_(lines), columns_(columns) {
    std::vector<std::string_view> names;
    for (const column& each : columns) names.push_back(each.name);
    lines = {fmt::to_string(fmt::join(names, ","))};
  }

  void write(const batch& rows, lane& here) override {
    std::vector<std::string> part(rows.size);
    for (std::size_t i = 0; i < rows.size; ++i) {
      for (std::size_t c = 0; c < columns_.size(); ++c)
        part[i] += (c == 0 ? "" : ",") + display_cell(rows.columns[c], i, columns_[c].type);
    }
    here.in_order([this, part = std::move(part)] { lines_.insert(lines_.end(), part.begin(), part.end()); });
  }
  void stage() override {}
  void commit() override {}

 private:
  std::vector<std::string>& lines_;
  column_span columns_;
};

class line_target final : public batch_target {
 public:
  explicit line_target(std::vector<std::string>& lines) : lines_(lines) {}
  std::string name() const override { return "lines"; }
  std::unique_ptr<batch_writer> open(node& /*step*/, column_span columns) const override {
    return std::make_unique<line_writer>(lines_, columns);
  }

 private:
  std::vector<std::string>& lines_;
};

}  // namespace

stored_file<void> lines_target(std::vector<std::string>& lines) {
  return {{}, std::make_shared<line_target>(lines)};
}

std::string join_lines(std::vector<std::string> lines, bool sorted) {
  lines.erase(lines.begin());
  if (sorted) std::sort(lines.begin(), lines.end());
  return fmt::to_string(fmt::join(lines, "; "));
}

}  // namespace support
