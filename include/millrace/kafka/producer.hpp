#pragma once

#include <millrace/io/files/utf8.hpp>
#include <millrace/io/json/encoder.hpp>
#include <millrace/kafka/client.hpp>
#include <millrace/nodes/messages.hpp>

namespace millrace::detail::kafka {

class producer final : public outlet {
 public:
  producer(const topic_settings& topic, column_span columns, std::span<const std::size_t> key)
      : client_(topic, RD_KAFKA_PRODUCER,
                // Java's partitioner, so that other producers of the topic put a key where we do.
                {{"partitioner", "murmur2_random"},
                 {"message.timeout.ms",
                  std::to_string(std::max<std::int64_t>(topic.timeout.count(), 100)).c_str()}},
                {{"enable.idempotence", "true"}}),
        columns_(columns),
        key_(key),
        key_columns_(picked(columns, key)),
        values_(columns),
        keys_(key_columns_) {
    require_default_spellings(topic.spellings);
    client_.partition_count();
  }

  leaving_rows leaving() const override {
    return key_.empty() ? leaving_rows::refused : leaving_rows::erased_by_key;
  }

  /// One column's text, if it cannot be null; otherwise a JSON object.
  std::string key_of(const batch& rows, std::size_t row) const override {
    std::vector<column_view> cells;
    for (const std::size_t c : key_) {
      const column_view& whole = rows.columns[c];
      cells.push_back({whole.as<std::byte>() + row * cell_size(columns_[c].type), whole.valid + row});
    }
    if (key_.size() == 1 && !key_columns_[0].type.nullable)
      return display_cell(cells[0], 0, key_columns_[0].type);
    std::string json(keys_.size_limit({1, cells}), '\0');
    json.resize(static_cast<std::size_t>(keys_.write(json.data(), {1, cells}, 0) - json.data()));
    return json;
  }

  void put(const batch& rows) override {
    require_utf8(rows, columns_);
    json_.resize(values_.size_limit(rows));
    for (std::size_t i = 0; i < rows.size; ++i) {
      const std::string_view value(json_.data(), values_.write(json_.data(), rows, i));
      key_.empty() ? send({}, value) : send(key_of(rows, i), value);
    }
  }

  void erase(std::string_view key) override { send(key, {}); }

  void flush() override {
    client_.require(rd_kafka_flush(client_.handle(), -1));  // message.timeout.ms bounds it
    client_.require_delivered();
  }

 private:
  static std::vector<column> picked(column_span columns, std::span<const std::size_t> places) {
    std::vector<column> some;
    for (const std::size_t c : places) some.push_back(columns[c]);
    return some;
  }

  /// A view without an address is a null.
  void send(std::string_view key, std::string_view value) {
    while (rd_kafka_produce(client_.topic(), RD_KAFKA_PARTITION_UA, RD_KAFKA_MSG_F_COPY,
                            const_cast<char*>(value.data()), value.size(), key.data(), key.size(), nullptr)
           != 0) {
      if (rd_kafka_last_error() != RD_KAFKA_RESP_ERR__QUEUE_FULL) client_.require(rd_kafka_last_error());
      rd_kafka_poll(client_.handle(), 10);
      client_.require_delivered();
    }
  }

  client client_;
  column_span columns_;
  std::span<const std::size_t> key_;
  std::vector<column> key_columns_;
  jsonl::encoder values_;
  jsonl::encoder keys_;
  plain_vector<char> json_;
};

}  // namespace millrace::detail::kafka
