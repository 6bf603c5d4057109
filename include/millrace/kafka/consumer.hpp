#pragma once

// Reads every partition of a topic from given offsets. It joins no group and commits nothing to the brokers.

#include <millrace/io/files/utf8.hpp>
#include <millrace/io/json/decoder.hpp>
#include <millrace/kafka/client.hpp>
#include <millrace/nodes/messages.hpp>

namespace millrace::detail::kafka {

class consumer final : public log_reader {
 public:
  consumer(const topic_settings& topic, column_span columns, std::span<const std::size_t> wanted)
      : client_(topic, RD_KAFKA_CONSUMER, {{"fetch.wait.max.ms", "10"}, {"fetch.queue.backoff.ms", "10"}},
                {{"enable.partition.eof", "true"},
                 {"auto.offset.reset", "error"},
                 {"enable.auto.commit", "false"}}),
        queue_(rd_kafka_queue_new(client_.handle())),
        request_{columns, wanted, ignore_rows},
        rows_(request_, client_.settings().spellings) {}

  ~consumer() override {
    for (std::int32_t partition = 0; partition < started_; ++partition)
      rd_kafka_consume_stop(client_.topic(), partition);
  }

  bool is_keyed() const override { return client_.settings().is_keyed; }

  bool has_news() override {
    while (!waiting_ && (waiting_ = next(0))) {
      if (waiting_->err == RD_KAFKA_RESP_ERR__PARTITION_EOF) note_end(*std::exchange(waiting_, nullptr));
    }
    // Only asking shows a new partition, or brokers that have gone.
    return waiting_ || clock::now() > last_read_ + std::chrono::seconds(5);
  }

  void read(log_place& place, const log_listener& listener) override {
    const log_place ends = find_ends(place);
    std::optional<arena::scope> scope;
    std::vector<std::string> keys;
    const auto flush = [&] {
      if (scope && rows_.size() > 0) listener.on_rows(rows_.rows(), keys);
      keys.clear();
      scope.emplace(scratch_);
      rows_.start_batch(scratch_);
    };
    flush();
    while (!std::ranges::equal(reached_, ends, std::greater_equal{})) {
      const message got = waiting_ ? std::move(waiting_) : next(client_.timeout());
      if (!got) client_.require(RD_KAFKA_RESP_ERR__TIMED_OUT);
      if (got->err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
        note_end(*got);
        continue;
      }
      if (got->err == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET)
        throw gap("has dropped messages that were not yet read");
      client_.require(got->err);
      reached_[static_cast<std::size_t>(got->partition)] = got->offset + 1;
      const std::string_view key(static_cast<const char*>(got->key), got->key_len);
      try {
        if (is_keyed() && got->key == nullptr) throw jsonl::bad_object{"it has no key"};
        if (is_keyed() && got->payload == nullptr) {
          flush();
          listener.on_tombstone(key);
          continue;
        }
        decode(*got);
        if (is_keyed()) keys.emplace_back(key);
        if (rows_.size() == batch_rows) flush();
      } catch (const jsonl::bad_object& bad) {
        flush();
        listener.on_bad_message(key, fmt::format("partition {}, offset {}", got->partition, got->offset),
                                bad.column.empty() ? bad.reason
                                                   : joined({"column ", bad.column, ": ",
                                                             in_quotes(bad.value), " ", bad.reason}));
      }
    }
    flush();
    place = reached_;
    last_read_ = clock::now();
  }

 private:
  using clock = std::chrono::steady_clock;
  using message = owned<rd_kafka_message_t, rd_kafka_message_destroy>;
  static constexpr auto ignore_rows = [](const batch&, lane&) {};

  message next(int milliseconds) const { return message(rd_kafka_consume_queue(queue_.get(), milliseconds)); }
  log_gap gap(std::string_view what) const {
    return {joined({"topic ", client_.settings().name, " ", what})};
  }

  /// A partition may end in a transaction's marker, which is no message.
  void note_end(const rd_kafka_message_t& end) {
    std::int64_t& reached = reached_[static_cast<std::size_t>(end.partition)];
    reached = std::max(reached, end.offset);
  }

  /// Also starts on any partition that is new to it.
  log_place find_ends(const log_place& place) {
    log_place ends(static_cast<std::size_t>(client_.partition_count()));
    if (ends.size() < place.size()) throw gap("was deleted and made again");
    for (std::int32_t partition = 0; std::int64_t& end : ends) {
      const auto index = static_cast<std::size_t>(partition);
      std::int64_t first = 0;
      client_.require(rd_kafka_query_watermark_offsets(client_.handle(), client_.settings().name.c_str(),
                                                       partition, &first, &end, client_.timeout()));
      const std::int64_t from = index < place.size() ? place[index] : place.empty() ? first : 0;
      if (from > end) throw gap("was deleted and made again");
      if (partition++ < started_) continue;
      if (from < first) throw gap("has dropped messages that were not yet read");
      if (rd_kafka_consume_start_queue(client_.topic(), started_, from, queue_.get()) != 0)
        client_.require(rd_kafka_last_error());
      reached_.push_back(from);
      ++started_;
    }
    rd_kafka_poll(client_.handle(), 0);
    return ends;
  }

  void decode(const rd_kafka_message_t& got) {
    if (got.payload == nullptr)
      throw jsonl::bad_object{"it has no value; to read that as a delete, pass by_message_key()"};
    char* const json = scratch_.array<char>(got.len + 1 + simdjson::SIMDJSON_PADDING);
    std::fill_n(std::copy_n(static_cast<const char*>(got.payload), got.len, json),
                1 + simdjson::SIMDJSON_PADDING, '\n');
    rows_.add({json, got.len}, is_utf8({json, got.len}));
  }

  client client_;
  owned<rd_kafka_queue_t, rd_kafka_queue_destroy> queue_;
  message waiting_;
  std::int32_t started_ = 0;
  log_place reached_;
  clock::time_point last_read_;
  scan_request request_;
  arena scratch_;
  jsonl::decoder rows_;
};

}  // namespace millrace::detail::kafka
