#pragma once

#include <millrace/io/arrow.hpp>
#include <millrace/io/arrow/export.hpp>
#include <millrace/io/arrow/import.hpp>
#include <millrace/io/files/field_matching.hpp>

#include <arrow/c/abi.h>

namespace millrace::detail {
namespace arrows {

class storage final : public batch_source, public batch_target {
 public:
  explicit storage(ArrowArrayStream* stream) : stream_(stream) {
    if (stream == nullptr) fail({"arrow_stream: the pointer is null"});
  }

  std::string name() const override { return std::string(stream_name); }

  std::unique_ptr<batch_writer> open(node& step, column_span columns) const override {
    return std::make_unique<writer>(step, stream_, columns);
  }

  void check(node& /*step*/, column_span fields) const override { places_of(fields); }

  std::vector<found_column> columns() const override {
    std::vector<found_column> found;
    for (const auto fields = schema(); const auto& each : fields->fields()) {
      const data_type type = type_from(*each->type());
      found.push_back({each->name(), type.or_null(each->nullable()),
                       type ? "" : "no field holds " + each->type()->name()});
    }
    return found;
  }

  void scan(node& step, const scan_request& request) const override {
    struct morsel {
      std::shared_ptr<arrow::RecordBatch> rows;
      std::size_t first = 0;
      std::size_t end = 0;
    };
    const std::vector<std::size_t> places = places_of(request.columns);
    const auto reader = checked(arrow::ImportRecordBatchReader(stream_), stream_name);
    const per_thread<morsel> claimed(step.run().thread_count());
    morsel next;
    const auto claim = [&](lane& here) {
      while (next.first == next.end) {
        const auto rows = checked(reader->Next(), stream_name);
        if (!rows) return false;
        detail::check(rows->Validate(), stream_name);
        next = {rows, 0, static_cast<std::size_t>(rows->num_rows())};
      }
      claimed[here] = {next.rows, next.first, std::min(next.first + morsel_rows, next.end)};
      next.first = claimed[here].end;
      return true;
    };
    step.run().threads().scan(claim, [&](lane& here) {
      const auto& [rows, start, end] = claimed[here];
      std::vector<column_view> views(request.wanted.size());
      for (std::size_t first = start; first < end; first += batch_rows) {
        const arena::scope scope(here.scratch);
        const std::size_t size = std::min(batch_rows, end - first);
        for (std::size_t c = 0; const std::size_t field : request.wanted) {
          views[c++] =
              slice_reader(*rows->column(static_cast<int>(places[field])), static_cast<std::int64_t>(first),
                           size, request.columns[field], here.scratch)
                  .read();
        }
        request.deliver({size, views}, here);
      }
    });
  }

 private:
  std::shared_ptr<arrow::Schema> schema() const {
    if (stream_->release == nullptr) fail({"the stream has been read or released; each can be read once"});
    ArrowSchema given;
    if (stream_->get_schema(stream_, &given) != 0) {
      const char* why = stream_->get_last_error(stream_);
      fail({"the stream has no schema: ", why == nullptr ? "no reason is given" : why});
    }
    return checked(arrow::ImportSchema(&given), stream_name);
  }

  std::vector<std::size_t> places_of(column_span fields) const {
    const auto given = schema();
    const field_matches matches = match_fields(fields, given->field_names());
    if (!matches.problem.empty()) fail({matches.problem});
    for (std::size_t i = 0; i < fields.size(); ++i) {
      const arrow::Field& stored = *given->field(static_cast<int>(matches.columns[i]));
      const data_type type = type_from(*stored.type());
      if (stored.type()->id() != arrow::Type::NA && (!type || !is_readable_as(type, fields[i].type)))
        fail({type_mismatch(stored.name(), stored.type()->ToString(), fields[i])});
    }
    return matches.columns;
  }

  ArrowArrayStream* stream_;
};

}  // namespace arrows

MILLRACE_DEFINE stored_file<void> arrow_storage(ArrowArrayStream* stream) {
  const auto both_ways = std::make_shared<arrows::storage>(stream);
  return {{both_ways}, both_ways};
}

}  // namespace millrace::detail
