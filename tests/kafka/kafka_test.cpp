// Against librdkafka's mock cluster, which listens on loopback.

#include <millrace/kafka/kafka.hpp>

#include <librdkafka/rdkafka.h>
#include <librdkafka/rdkafka_mock.h>

#include <map>
#include <thread>

#include "support/entries.hpp"

namespace {

/// The brokers, and a producer and consumer that share no code with ours.
class cluster {
 public:
  cluster() {
    rd_kafka_conf_t* conf = rd_kafka_conf_new();
    rd_kafka_conf_set(conf, "test.mock.num.brokers", "1", nullptr, 0);
    rd_kafka_conf_set(conf, "log_level", "0", nullptr, 0);
    handle_ = rd_kafka_new(RD_KAFKA_PRODUCER, conf, nullptr, 0);
    for (const char* topic : {"in", "out"}) rd_kafka_mock_topic_create(mock(), topic, partitions, 1);
  }
  cluster(const cluster&) = delete;
  cluster& operator=(const cluster&) = delete;
  ~cluster() { rd_kafka_destroy(handle_); }

  rd_kafka_mock_cluster_t* mock() const { return rd_kafka_handle_mock_cluster(handle_); }
  std::string brokers() const { return rd_kafka_mock_cluster_bootstraps(mock()); }

  void send(const opt<std::string>& key, opt<std::string> value) const {
    rd_kafka_topic_t* topic = rd_kafka_topic_new(handle_, "in", nullptr);
    rd_kafka_produce(topic, RD_KAFKA_PARTITION_UA, RD_KAFKA_MSG_F_COPY, value ? value->data() : nullptr,
                     value ? value->size() : 0, key ? key->data() : nullptr, key ? key->size() : 0, nullptr);
    rd_kafka_topic_destroy(topic);
    REQUIRE(rd_kafka_flush(handle_, 30'000) == RD_KAFKA_RESP_ERR_NO_ERROR);
  }

  void set(const std::string& key, int value) const {
    send(key, fmt::format(R"({{"Key": "{}", "Value": {}}})", key, value));
  }

  /// Each key's values in "out", in order.
  std::map<std::string, std::string> received() const {
    rd_kafka_conf_t* conf = rd_kafka_conf_new();
    rd_kafka_conf_set(conf, "bootstrap.servers", brokers().c_str(), nullptr, 0);
    rd_kafka_conf_set(conf, "enable.partition.eof", "true", nullptr, 0);
    rd_kafka_conf_set(conf, "fetch.wait.max.ms", "1", nullptr, 0);
    rd_kafka_t* reader = rd_kafka_new(RD_KAFKA_CONSUMER, conf, nullptr, 0);
    rd_kafka_topic_t* topic = rd_kafka_topic_new(reader, "out", nullptr);
    std::map<std::string, std::string> all;
    for (int partition = 0; partition < partitions; ++partition) rd_kafka_consume_start(topic, partition, 0);
    for (int partition = 0; partition < partitions; ++partition) {
      for (bool more = true; more;) {
        rd_kafka_message_t* got = rd_kafka_consume(topic, partition, 30'000);
        more = got->err == RD_KAFKA_RESP_ERR_NO_ERROR;
        if (more)
          all[got->key == nullptr ? "none" : std::string(static_cast<char*>(got->key), got->key_len)] +=
              got->payload == nullptr ? "gone" : std::string(static_cast<char*>(got->payload), got->len);
        rd_kafka_message_destroy(got);
      }
      rd_kafka_consume_stop(topic, partition);
    }
    rd_kafka_topic_destroy(topic);
    rd_kafka_destroy(reader);
    return all;
  }

 private:
  static constexpr int partitions = 3;
  rd_kafka_t* handle_;
};

using messages = std::map<std::string, std::string>;

auto to_out(const lake& home) { return output(home.dlo("Out"), primary_key("Key"_col), write_mode::replace); }
std::string out(const lake& home) { return sorted_rows_of(input(home.dlo<Entry>("Out"))); }

}  // namespace

TEST_CASE("a topic is every message, or by message key the last of each") {
  const cluster kafka;
  kafka.set("a", 1);
  kafka.set("b", 2);
  kafka.send("a", "{\n  \"Value\": 3,\n  \"Key\": \"a\"\n}\n");
  const auto all = input(kafka_topic<Entry>(kafka.brokers(), "in"));
  const auto latest = input(kafka_topic<Entry>(kafka.brokers(), "in", by_message_key()));
  CHECK(sorted_rows_of(all) == "a,1; a,3; b,2");
  kafka.send("b", nullopt);
  CHECK(sorted_rows_of(latest) == "a,3");
  CHECK_THROWS_WITH_AS(rows_of(all), Contains("it has no value; to read that as a delete"), error);
  kafka.send("c", R"({"Key": "c", "Value": "many"})");
  CHECK_THROWS_WITH_AS(rows_of(latest), Contains("column Value: \"many\""), error);
  kafka.set("c", 4);
  CHECK(sorted_rows_of(latest) == "a,3; c,4");
}

TEST_CASE("each message takes effect once, since its offset commits with the target") {
  const cluster kafka;
  const lake home = lake::temporary();
  const auto totals = input(kafka_topic<Entry>(kafka.brokers(), "in"))
                      | aggregate(by("Key"_col), "Value"_col = cast<int>(sum("Value"_col))) | to_out(home);
  kafka.set("a", 1);
  kafka.set("b", 2);
  totals.refresh("totals");
  kafka.set("a", 10);
  CHECK(totals.refresh("totals").nodes[0].rows_out == 1);
  CHECK(totals.refresh("totals").nodes[0].rows_out == 0);
  CHECK(out(home) == "a,11; b,2");
  kafka.send("b", "[");
  CHECK_THROWS_WITH_AS(totals.refresh("totals"), Contains("to go on past it, pass rejects_to"), error);
  totals.refresh("totals", rejects_to(home.dlo("Bad")));
  CHECK(out(home) == "a,11; b,2");
}

TEST_CASE("a stream follows a keyed topic's updates, tombstones and corrections") {
  struct Reject {
    std::string Row;
  };
  const cluster kafka;
  const lake home = lake::temporary();
  const auto job = input(kafka_topic<Entry>(kafka.brokers(), "in", by_message_key()))
                   | filter("Value"_col > 5) | to_out(home);
  const auto rejected = [&] { return collect<Reject>(input(home.dlo<Reject>("Bad"))).size(); };
  const auto reaches = [&](std::string_view rows) {
    for (int tries = 0; tries < 3000 && !(home.dlo("Out").exists() && out(home) == rows); ++tries)
      std::this_thread::sleep_for(10ms);
    return out(home) == rows;
  };
  {
    const std::jthread stream(
        [&](const std::stop_token& stop) { job.stream("large", stop, rejects_to(home.dlo("Bad"))); });
    kafka.set("a", 6);
    kafka.set("b", 7);
    kafka.set("c", 8);
    CHECK(reaches("a,6; b,7; c,8"));
    kafka.set("a", 5);
    kafka.send("b", nullopt);
    kafka.send("c", "oops");
    kafka.set("d", 9);
    CHECK(reaches("d,9"));
  }
  CHECK(rejected() == 1);
  kafka.set("c", 10);
  job.refresh("large", rejects_to(home.dlo("Bad")));
  CHECK(out(home) == "c,10; d,9");
  CHECK(rejected() == 0);
}

TEST_CASE("a topic that was made again stops a stream, and a refresh starts afresh") {
  const lake home = lake::temporary();
  const auto job = [&](const cluster& kafka) {
    return input(kafka_topic<Entry>(kafka.brokers(), "in")) | to_out(home);
  };
  const cluster first;
  first.set("a", 1);
  job(first).refresh("copy");
  const cluster second;
  CHECK_THROWS_WITH_AS(job(second).stream("copy", std::stop_token()),
                       Contains("topic in was deleted and made again"), error);
  job(second).refresh("copy");
  CHECK(out(home).empty());
}

TEST_CASE("a run sends its rows only if it succeeds") {
  const cluster kafka;
  const std::vector<Entry> rows{{"a\"", 1}, {"b", 2'000'000'000}};
  const auto topic = kafka_topic(kafka.brokers(), "out");
  CHECK_THROWS_AS((input(rows) | transform("Value"_col = "Value"_col * 2) | output(topic)).run(), error);
  (input(rows) | limit(1) | output(topic)).run();
  (input(rows) | filter("Value"_col > 1) | output(topic, primary_key("Key"_col, "Value"_col))).run();
  (input(rows) | limit(1) | output(topic, primary_key("Value"_col))).run();
  CHECK(kafka.received()
        == messages{{"1", R"({"Key":"a\"","Value":1})"},
                    {"none", R"({"Key":"a\"","Value":1})"},
                    {R"({"Key":"b","Value":2000000000})", R"({"Key":"b","Value":2000000000})"}});
}

TEST_CASE("a stream sends changes and tombstones, and after a failure sends what it had committed") {
  const cluster kafka;
  const lake home = lake::temporary();
  const auto large = input(home.dlo<Entry>("T")) | filter("Value"_col > 5);
  const auto job = large | output(kafka_topic(kafka.brokers(), "out"), primary_key("Key"_col));
  upsert(home, {{"a", 6}, {"b", 7}});
  CHECK_THROWS_WITH_AS(job.refresh("sent"), Contains("progress_in"), error);
  job.refresh("sent", progress_in(home));
  job.refresh("sent", progress_in(home));
  upsert(home, {{"a", 1}, {"b", 8}});
  const rd_kafka_resp_err_t refusals[] = {RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED,
                                          RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED};
  constexpr std::int16_t produce_request = 0;
  rd_kafka_mock_push_request_errors_array(kafka.mock(), produce_request, 2, refusals);
  CHECK_THROWS_WITH_AS(job.refresh("sent", progress_in(home)), Contains("authorization"), error);
  rd_kafka_mock_clear_request_errors(kafka.mock(), produce_request);
  job.refresh("sent", progress_in(home));
  CHECK(kafka.received()
        == messages{{R"({"Key":"a"})", R"({"Key":"a","Value":6}gone)"},
                    {R"({"Key":"b"})", R"({"Key":"b","Value":7}{"Key":"b","Value":8})"}});
  CHECK(home.objects().size() == 1);

  const auto unkeyed = large | output(kafka_topic(kafka.brokers(), "in"));
  unkeyed.refresh("log", progress_in(home));
  upsert(home, {{"b", 9}});
  CHECK_THROWS_WITH_AS(unkeyed.refresh("log", progress_in(home)), Contains("cannot be taken back"), error);
}

TEST_CASE("brokers that do not answer, and bad properties, are clear errors that repeat no value") {
  const cluster kafka;
  const auto read = [&](const auto& option) {
    return rows_of(input(kafka_topic<Entry>(kafka.brokers(), "in", option)));
  };
  CHECK_THROWS_WITH_AS(read(kafka_property("security.protocol", "secret")),
                       "input in: librdkafka refuses the value of security.protocol", error);
  CHECK_THROWS_WITH_AS(read(kafka_property("colour", "red")), Contains("has no property colour"), error);
  rd_kafka_mock_broker_set_down(kafka.mock(), 1);
  CHECK_THROWS_WITH_AS(read(broker_timeout(200ms)), Contains(("topic in at " + kafka.brokers()).c_str()),
                       error);
}
