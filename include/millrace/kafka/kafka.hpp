#pragma once

// Kafka topics whose values are JSON objects.

#include <millrace/kafka/settings.hpp>
#include <millrace/nodes/messages.hpp>
#include <millrace/nodes/output.hpp>
#include <millrace/nodes/primary_key.hpp>

namespace millrace {
namespace detail {

struct client_property {
  std::string name;
  std::string value;
};

inline void apply_option(topic_settings& topic, const client_property& option) {
  topic.properties.emplace_back(option.name, option.value);
}

template <file_option Option>
void apply_option(topic_settings& topic, const Option& option) {
  apply_option(topic.spellings, option);
}

std::shared_ptr<const batch_source> topic_source(const topic_settings& topic);
std::unique_ptr<outlet> topic_outlet(const topic_settings& topic, column_span columns,
                                     std::span<const std::size_t> key);
std::unique_ptr<batch_writer> topic_writer(node& step, const topic_settings& topic, column_span columns,
                                           std::span<const std::size_t> key);

template <class R>
struct topic_of : stored_input<R> {
  topic_settings settings;
};

template <class... Key>
struct topic_target : every_column_target {
  topic_settings topic;

  std::string name() const { return topic.name; }
  static std::string place() { return {}; }

  template <class Schema>
  static auto check() {
    if constexpr (any_mistaken<bound_t<Schema, Key>...>) {
      return mistake<say("primary key: ", decltype(first_mistake<bound_t<Schema, Key>...>())::complaint)>{};
    } else {
      return every_column_target::check<Schema>();
    }
  }

  template <class Schema>
  auto& open(node& step) const {
    return writing<Schema>(
        step, [&](column_span columns) { return topic_writer(step, topic, columns, key<Schema>); });
  }

  template <class Schema>
  std::unique_ptr<outlet> outlet_for(column_span columns) const {
    return topic_outlet(topic, columns, key<Schema>);
  }

  template <class Schema>
  static constexpr std::array<std::size_t, sizeof...(Key)> key{bound_t<Schema, Key>::index...};
};

}  // namespace detail

template <class T>
concept topic_option =
    requires(detail::topic_settings& topic, const T& option) { apply_option(topic, option); };

/// Reads a topic as a table: a message replaces the last one with its key, and one without a value deletes
/// it.
inline detail::sets<&detail::topic_settings::is_keyed> by_message_key() { return {true}; }

/// How long to wait for brokers that do not answer.
inline detail::sets<&detail::topic_settings::timeout> broker_timeout(std::chrono::milliseconds time) {
  return {time};
}

/// A librdkafka property, such as "security.protocol". No report, error or saved state repeats its value.
inline detail::client_property kafka_property(std::string name, std::string value) {
  return {std::move(name), std::move(value)};
}

/// kafka_topic<Order>(brokers, name) for input(), kafka_topic(brokers, name) for output().
template <class R = void, topic_option... Options>
detail::topic_of<R> kafka_topic(std::string brokers, std::string name, const Options&... options) {
  detail::topic_settings topic{std::move(brokers), std::move(name)};
  (apply_option(topic, options), ...);
  return {{detail::topic_source(topic)}, topic};
}

/// Sends a message for each row. With a key, a stream also sends a tombstone for each key that leaves.
template <class R, class... Key>
auto output(const detail::topic_of<R>& topic, detail::key_columns<Key...> /*key*/ = {}) {
  return detail::chain_of(detail::output_stage<detail::topic_target<Key...>>{{{}, topic.settings}});
}

}  // namespace millrace

#ifndef MILLRACE_COMPILED
#include <millrace/kafka/impl/kafka.ipp>
#endif
