#pragma once

// A connection to the brokers of one topic.

#include <millrace/kafka/settings.hpp>

#include <librdkafka/rdkafka.h>

#include <memory>
#include <tuple>

namespace millrace::detail::kafka {

template <auto Destroy>
struct destroyer {
  void operator()(auto* object) const { Destroy(object); }
};

template <class T, auto Destroy>
using owned = std::unique_ptr<T, destroyer<Destroy>>;

using property = std::pair<const char*, const char*>;

class client {
 public:
  /// `fixed` are the properties that correctness rests on, so they have the last word.
  client(const topic_settings& topic, rd_kafka_type_t role, std::initializer_list<property> defaults,
         std::initializer_list<property> fixed)
      : settings_(topic) {
    char why[512];
    owned<rd_kafka_conf_t, rd_kafka_conf_destroy> conf(rd_kafka_conf_new());
    const auto set = [&](const char* name, const char* value) {
      // Its own message would repeat the value, which may be a secret.
      const rd_kafka_conf_res_t result = rd_kafka_conf_set(conf.get(), name, value, why, sizeof why);
      if (result != RD_KAFKA_CONF_OK)
        fail({"librdkafka ", result == RD_KAFKA_CONF_UNKNOWN ? "has no property " : "refuses the value of ",
              name});
    };
    set("bootstrap.servers", topic.brokers.c_str());
    set("log_level", "0");
    set("enable.metrics.push", "false");
    for (const auto& [name, value] : defaults) set(name, value);
    for (const auto& [name, value] : topic.properties) set(name.c_str(), value.c_str());
    for (const auto& [name, value] : fixed) set(name, value);
    rd_kafka_conf_set_opaque(conf.get(), this);
    rd_kafka_conf_set_error_cb(conf.get(), [](rd_kafka_t*, int code, const char* reason, void* self) {
      if (code != RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN) static_cast<client*>(self)->last_trouble_ = reason;
    });
    if (role == RD_KAFKA_PRODUCER) {
      rd_kafka_conf_set_dr_msg_cb(conf.get(), [](rd_kafka_t*, const rd_kafka_message_t* sent, void* self) {
        if (sent->err != RD_KAFKA_RESP_ERR_NO_ERROR) static_cast<client*>(self)->undelivered_ = sent->err;
      });
    }
    handle_.reset(rd_kafka_new(role, conf.get(), why, sizeof why));
    if (!handle_) fail({why});
    std::ignore = conf.release();  // the handle has it now
    topic_.reset(rd_kafka_topic_new(handle(), topic.name.c_str(), nullptr));
    if (!topic_) require(rd_kafka_last_error());
  }

  client(const client&) = delete;
  client& operator=(const client&) = delete;

  const topic_settings& settings() const { return settings_; }
  rd_kafka_t* handle() const { return handle_.get(); }
  rd_kafka_topic_t* topic() const { return topic_.get(); }
  int timeout() const {
    return static_cast<int>(std::clamp<std::int64_t>(settings_.timeout.count(), 1, INT32_MAX));
  }

  void require(rd_kafka_resp_err_t result) const {
    if (result == RD_KAFKA_RESP_ERR_NO_ERROR) return;
    rd_kafka_poll(handle(), 0);
    fail({"topic ", settings_.name, " at ", settings_.brokers, ": ", rd_kafka_err2str(result),
          last_trouble_.empty() ? "" : "; ", last_trouble_});
  }

  void require_delivered() const { require(undelivered_); }

  int partition_count() const {
    const rd_kafka_metadata_t* answer = nullptr;
    require(rd_kafka_metadata(handle(), 0, topic(), &answer, timeout()));
    const owned<const rd_kafka_metadata_t, rd_kafka_metadata_destroy> held(answer);
    require(answer->topic_cnt == 1 ? answer->topics[0].err : RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC);
    return answer->topics[0].partition_cnt;
  }

 private:
  topic_settings settings_;
  std::string last_trouble_;
  rd_kafka_resp_err_t undelivered_ = RD_KAFKA_RESP_ERR_NO_ERROR;
  owned<rd_kafka_t, rd_kafka_destroy> handle_;
  owned<rd_kafka_topic_t, rd_kafka_topic_destroy> topic_;
};

}  // namespace millrace::detail::kafka
