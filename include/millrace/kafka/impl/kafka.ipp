#pragma once

#include <millrace/io/files/bad_rows.hpp>
#include <millrace/kafka/consumer.hpp>
#include <millrace/kafka/kafka.hpp>
#include <millrace/kafka/producer.hpp>
#include <millrace/record/batch_rows.hpp>

#include <map>
#include <unordered_map>

namespace millrace::detail {
namespace kafka {

class source final : public batch_source {
 public:
  explicit source(topic_settings topic) : topic_(std::move(topic)) {
    if (!topic_.spellings.encoding.empty() || !topic_.spellings.rejects.empty())
      fail(
          {"kafka_topic: messages are UTF-8, and only a stream can set bad ones aside, with "
           "rejects_to(...)"});
  }

  std::string name() const override { return topic_.name; }
  void check(node& /*step*/, column_span /*fields*/) const override {
    client(topic_, RD_KAFKA_CONSUMER, {}, {}).partition_count();
  }
  std::vector<found_column> columns() const override {
    fail({"a topic does not say what its messages hold"});
  }

  std::shared_ptr<log_reader> follow(column_span fields, std::span<const std::size_t> wanted) const override {
    return std::make_shared<consumer>(topic_, fields, wanted);
  }

  void scan(node& step, const scan_request& request) const override {
    consumer messages(topic_, request.columns, request.wanted);
    step.run().threads().scan(1, [&](lane& here) {
      try {
        topic_.is_keyed ? read_latest(messages, request, here) : read_all(messages, request, here);
      } catch (const log_gap& gap) {
        fail({gap.reason});
      }
    });
  }

 private:
  static void read_all(consumer& messages, const scan_request& request, lane& here) {
    log_place start;
    messages.read(
        start,
        {[&](const batch& rows, auto /*keys*/) { request.deliver(rows, here); }, [](auto /*key*/) {},
         [](auto /*key*/, std::string_view where, std::string_view reason) { fail({where, ": ", reason}); }});
  }

  /// A bad message that a later one replaces is no error.
  static void read_latest(consumer& messages, const scan_request& request, lane& here) {
    std::vector<column> columns;
    for (const std::size_t field : request.wanted) columns.push_back(request.columns[field]);
    const std::vector<cell_layout> layout = layout_for(columns);
    column_store held(layout);
    std::unordered_map<std::string, std::size_t> latest;
    std::map<std::string, std::string> problems;
    const auto hold = [&](const batch& rows, std::span<const std::string> keys) {
      for (std::size_t i = 0; i < rows.size; ++i) {
        latest[keys[i]] = held.size() + i;
        problems.erase(keys[i]);
      }
      held.append(rows, columns);
    };
    const auto erase = [&](std::string_view key) {
      latest.erase(std::string(key));
      problems.erase(std::string(key));
    };
    log_place start;
    messages.read(start,
                  {hold, erase, [&](std::string_view key, std::string_view where, std::string_view reason) {
                     problems[std::string(key)] = joined({where, ": ", reason});
                   }});
    if (!problems.empty()) fail({problems.begin()->second});

    std::vector<bool> stands(held.size());
    for (const auto& [key, row] : latest) stands[row] = true;
    auto next = stands.begin();
    held.for_each_batch([&](const batch& rows) {
      const arena::scope scope(here.scratch);
      row_list kept;
      for (std::size_t i = 0; i < rows.size; ++i) {
        if (*next++) kept.add(i);
      }
      if (!kept.empty()) request.deliver(take_rows(rows, kept, columns, here.scratch), here);
    });
  }

  topic_settings topic_;
};

/// Holds the rows until the run commits, so that one which fails sends nothing.
class writer final : public batch_writer {
 public:
  writer(node& step, const topic_settings& topic, column_span columns, std::span<const std::size_t> key)
      : step_(step), columns_(columns), layout_(layout_for(columns)), topic_(topic, columns, key) {
    step.run().will_write(joined({"topic ", topic.name, " at ", topic.brokers}), step, *this);
  }

  void write(const batch& rows, lane& here) override {
    require_utf8(rows, columns_);
    here.await_turn();
    held_.append(rows, columns_);
  }

  void stage() override {}

  void commit() override {
    step_.guard([&] {
      held_.for_each_batch([&](const batch& rows) { topic_.put(rows); });
      topic_.flush();
    });
  }

 private:
  node& step_;
  column_span columns_;
  std::vector<cell_layout> layout_;
  column_store held_{layout_};
  producer topic_;
};

}  // namespace kafka

MILLRACE_DEFINE std::shared_ptr<const batch_source> topic_source(const topic_settings& topic) {
  return std::make_shared<kafka::source>(topic);
}

MILLRACE_DEFINE std::unique_ptr<outlet> topic_outlet(const topic_settings& topic, column_span columns,
                                                     std::span<const std::size_t> key) {
  return std::make_unique<kafka::producer>(topic, columns, key);
}

MILLRACE_DEFINE std::unique_ptr<batch_writer> topic_writer(node& step, const topic_settings& topic,
                                                           column_span columns,
                                                           std::span<const std::size_t> key) {
  return std::make_unique<kafka::writer>(step, topic, columns, key);
}

}  // namespace millrace::detail
