#pragma once

#include <millrace/io/files/arrow_bridge.hpp>
#include <millrace/lake/delta/checkpoint.hpp>

#include <arrow/array.h>
#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_nested.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/record_batch.h>
#include <arrow/table_builder.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/writer.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>
#include <parquet/statistics.h>

namespace millrace::detail::delta {

inline json json_at(const arrow::Array& cells, std::int64_t row) {
  if (cells.IsNull(row)) return {};
  switch (cells.type_id()) {
    case arrow::Type::BOOL: return static_cast<const arrow::BooleanArray&>(cells).Value(row);
    case arrow::Type::INT32: return static_cast<const arrow::Int32Array&>(cells).Value(row);
    case arrow::Type::INT64: return static_cast<const arrow::Int64Array&>(cells).Value(row);
    case arrow::Type::BINARY:
    case arrow::Type::STRING: return static_cast<const arrow::BinaryArray&>(cells).GetView(row);
    case arrow::Type::LARGE_STRING: return static_cast<const arrow::LargeStringArray&>(cells).GetView(row);
    case arrow::Type::STRING_VIEW: return static_cast<const arrow::StringViewArray&>(cells).GetView(row);
    case arrow::Type::LIST: {
      const auto& lists = static_cast<const arrow::ListArray&>(cells);
      json items = json::array();
      for (auto i = lists.value_offset(row); i < lists.value_offset(row + 1); ++i)
        items.push_back(json_at(*lists.values(), i));
      return items;
    }
    case arrow::Type::MAP: {
      const auto& maps = static_cast<const arrow::MapArray&>(cells);
      json pairs = json::object();
      for (auto i = maps.value_offset(row); i < maps.value_offset(row + 1); ++i)
        pairs[json_at(*maps.keys(), i).get<std::string>()] = json_at(*maps.items(), i);
      return pairs;
    }
    case arrow::Type::STRUCT: {
      const auto& structs = static_cast<const arrow::StructArray&>(cells);
      json members = json::object();
      for (int i = 0; i < structs.num_fields(); ++i) {
        if (json value = json_at(*structs.field(i), row); !value.is_null())
          members[cells.type()->field(i)->name()] = std::move(value);
      }
      return members;
    }
    default: fail({"an action holds a ", cells.type()->ToString()});
  }
}

inline arrow::Status append_json(arrow::ArrayBuilder& cells, const arrow::DataType& type, const json& value) {
  if (value.is_null()) return cells.AppendNull();
  switch (type.id()) {
    case arrow::Type::BOOL: return static_cast<arrow::BooleanBuilder&>(cells).Append(value.get<bool>());
    case arrow::Type::INT32:
      return static_cast<arrow::Int32Builder&>(cells).Append(value.get<std::int32_t>());
    case arrow::Type::INT64:
      return static_cast<arrow::Int64Builder&>(cells).Append(value.get<std::int64_t>());
    case arrow::Type::STRING:
      return static_cast<arrow::StringBuilder&>(cells).Append(value.get_ref<const std::string&>());
    case arrow::Type::LIST: {
      auto& lists = static_cast<arrow::ListBuilder&>(cells);
      arrow::Status status = lists.Append();
      for (const json& item : value) status &= append_json(*lists.value_builder(), *arrow::utf8(), item);
      return status;
    }
    case arrow::Type::MAP: {
      auto& maps = static_cast<arrow::MapBuilder&>(cells);
      arrow::Status status = maps.Append();
      for (const auto& pair : value.items()) {
        status &= append_json(*maps.key_builder(), *arrow::utf8(), pair.key());
        status &= append_json(*maps.item_builder(), *arrow::utf8(), pair.value());
      }
      return status;
    }
    default: {
      auto& structs = static_cast<arrow::StructBuilder&>(cells);
      arrow::Status status = structs.Append();
      for (int i = 0; i < type.num_fields(); ++i)
        status &= append_json(*structs.field_builder(i), *type.field(i)->type(),
                              member(value, type.field(i)->name()));
      return status;
    }
  }
}

inline std::shared_ptr<arrow::Schema> checkpoint_schema() {
  using arrow::struct_;
  const auto& string = arrow::utf8();
  const auto& integer = arrow::int32();
  const auto& number = arrow::int64();
  const auto& flag = arrow::boolean();
  const auto strings = arrow::list(string);
  const auto pairs = arrow::map(string, string);
  const auto vector = struct_({{"storageType", string},
                               {"pathOrInlineDv", string},
                               {"offset", integer},
                               {"sizeInBytes", integer},
                               {"cardinality", number}});
  return arrow::schema({{"txn", struct_({{"appId", string}, {"version", number}, {"lastUpdated", number}})},
                        {"add", struct_({{"path", string},
                                         {"partitionValues", pairs},
                                         {"size", number},
                                         {"modificationTime", number},
                                         {"dataChange", flag},
                                         {"stats", string},
                                         {"tags", pairs},
                                         {"deletionVector", vector}})},
                        {"remove", struct_({{"path", string},
                                            {"deletionTimestamp", number},
                                            {"dataChange", flag},
                                            {"deletionVector", vector}})},
                        {"metaData", struct_({{"id", string},
                                              {"name", string},
                                              {"description", string},
                                              {"format", struct_({{"provider", string}, {"options", pairs}})},
                                              {"schemaString", string},
                                              {"partitionColumns", strings},
                                              {"createdTime", number},
                                              {"configuration", pairs}})},
                        {"protocol", struct_({{"minReaderVersion", integer},
                                              {"minWriterVersion", integer},
                                              {"readerFeatures", strings},
                                              {"writerFeatures", strings}})}});
}

inline bool holds_only_tombstones(const parquet::FileMetaData& footer, int group) {
  const int leaf = footer.schema()->ColumnIndex("remove.path");
  const auto statistics = leaf < 0 ? nullptr : footer.RowGroup(group)->ColumnChunk(leaf)->statistics();
  return statistics && statistics->HasNullCount() && statistics->null_count() == 0;
}

MILLRACE_DEFINE void read_checkpoint(const fs::path& path, tombstones removed,
                                     function_ref<void(json)> take) {
  parquet::arrow::FileReaderBuilder builder;
  check(builder.OpenFile(path), path);
  const auto footer = builder.raw_reader()->metadata();
  std::vector<int> leaves;
  for (int leaf = 0; leaf < footer->num_columns(); ++leaf) {
    const std::string name = footer->schema()->Column(leaf)->path()->ToDotString();
    const std::string_view action = std::string_view(name).substr(0, name.find('.'));
    const bool is_wanted = action == "add" || action == "metaData" || action == "protocol" || action == "txn"
                           || (action == "remove" && removed == tombstones::kept);
    if (is_wanted && name.find("_parsed") == std::string::npos) leaves.push_back(leaf);
  }
  std::vector<int> groups;
  for (int group = 0; group < footer->num_row_groups(); ++group) {
    if (removed == tombstones::kept || !holds_only_tombstones(*footer, group)) groups.push_back(group);
  }
  const auto reader = checked(builder.Build(), path);
  const auto batches = checked(reader->GetRecordBatchReader(groups, leaves), path);
  while (const auto rows = checked(batches->Next(), path)) {
    for (int c = 0; c < rows->num_columns(); ++c) {
      const auto actions = rows->column(c);
      for (std::int64_t row = 0; row < rows->num_rows(); ++row) {
        if (actions->IsValid(row)) take({{rows->column_name(c), json_at(*actions, row)}});
      }
    }
  }
}

MILLRACE_DEFINE void write_checkpoint(file& target, std::span<const json> live,
                                      std::span<const json> removed) {
  const fs::path& path = target.path();
  const auto schema = checkpoint_schema();
  arrow::MemoryPool* pool = arrow::default_memory_pool();
  const auto properties = parquet::WriterProperties::Builder()
                              .compression(parquet::Compression::SNAPPY)
                              ->disable_dictionary()
                              ->disable_write_page_index()
                              ->build();
  const auto writer = checked(parquet::arrow::FileWriter::Open(
                                  *schema, pool, std::make_shared<file_output_stream>(target), properties),
                              path);
  const auto rows = checked(arrow::RecordBatchBuilder::Make(schema, pool), path);
  // A row group each, so that a reader can pass over the tombstones.
  for (const std::span<const json> actions : {live, removed}) {
    if (actions.empty()) continue;
    for (int c = 0; c < schema->num_fields(); ++c) {
      const arrow::Field& kind = *schema->field(c);
      for (const json& action : actions)
        check(append_json(*rows->GetField(c), *kind.type(), member(action, kind.name())), path);
    }
    check(writer->NewBufferedRowGroup(), path);
    check(writer->WriteRecordBatch(*checked(rows->Flush(), path)), path);
  }
  check(writer->Close(), path);
}

}  // namespace millrace::detail::delta
