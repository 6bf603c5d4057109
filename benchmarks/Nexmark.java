// Flink's side of nexmark.cpp: the same events and queries, in a cluster within this process.
// It takes the number of threads, then reads "QUERY EVENTS" lines and answers each with seconds and a checksum.

import java.util.Scanner;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.legacy.RichSinkFunction;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.writer.BinaryRowWriter;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

public class Nexmark {
  static final AtomicLong firstEvent = new AtomicLong();
  static final AtomicLong lastResult = new AtomicLong();
  static final AtomicLong checksum = new AtomicLong();

  static long mixed(long number) {
    long bits = (number + 1) * 0x9e3779b97f4a7c15L;
    return ((bits ^ bits >>> 29) * 0xbf58476d1ce4e5b9L) >>> 20;
  }

  /** Three columns of events, made before any is timed. */
  static final long[][][] events = new long[2][3][];

  static void makeEvents(int table, int count, LongUnaryOperator... columns) {
    for (int c = 0; c < 3; ++c) events[table][c] = LongStream.range(0, count).map(columns[c]).toArray();
  }

  /** Fills one row over and over, in Flink's own layout. */
  static class Reader extends RichMapFunction<Long, RowData> {
    final int table;
    transient BinaryRowData row;

    Reader(int table) {
      this.table = table;
    }

    @Override
    public RowData map(Long number) {
      if (row == null) {
        new BinaryRowWriter(row = new BinaryRowData(3)).complete();
        firstEvent.compareAndSet(0, System.nanoTime());
      }
      for (int c = 0; c < 3; ++c) row.setLong(c, events[table][c][number.intValue()]);
      return row;
    }
  }

  /** Adds up the last column of the rows that stand. */
  static class Total extends RichSinkFunction<Row> {
    long total;

    @Override
    public void invoke(Row row, Context context) {
      boolean comes = row.getKind() == RowKind.INSERT || row.getKind() == RowKind.UPDATE_AFTER;
      total += (comes ? 1 : -1) * (Long) row.getField(row.getArity() - 1);
    }

    @Override
    public void finish() {
      checksum.addAndGet(total);
      lastResult.accumulateAndGet(System.nanoTime(), Math::max);
    }
  }

  static DataStream<RowData> source(StreamExecutionEnvironment env, int table, String... columns) {
    LogicalType[] types = {new BigIntType(false), new BigIntType(false), new BigIntType(false)};
    return env.fromSequence(0, events[table][0].length - 1).map(new Reader(table), InternalTypeInfo.ofFields(types, columns));
  }

  static void run(int threads, String query, int count) throws Exception {
    Configuration config = new Configuration();
    for (String address : new String[] {
      "rest.address", "rest.bind-address", "jobmanager.rpc.address", "jobmanager.bind-host", "taskmanager.host",
      "taskmanager.bind-host"
    }) config.setString(address, "127.0.0.1");
    // As Nexmark's own configuration has them.
    config.setString("table.exec.mini-batch.enabled", String.valueOf(query.equals("aggregate")));
    config.setString("table.exec.mini-batch.allow-latency", "2s");
    config.setString("table.exec.mini-batch.size", "50000");
    config.setString("pipeline.object-reuse", "true");
    StreamExecutionEnvironment env = StreamExecutionEnvironment.createLocalEnvironment(threads, config);
    StreamTableEnvironment tables = StreamTableEnvironment.create(env);
    makeEvents(0, count / 49 * 3, i -> i, i -> mixed(i) % 100_000, i -> 10 + mixed(~i) % 5);
    makeEvents(
        1, count / 49 * 46, i -> Math.max(0, i * 3 / 46 - mixed(i) % 100), i -> mixed(~i) % 100_000,
        i -> mixed(i << 1) % 1_000_000);
    if (query.equals("join")) tables.createTemporaryView("auction", source(env, 0, "id", "seller", "category"));
    tables.createTemporaryView("bid", source(env, 1, "auction", "bidder", "price"));
    var result = tables.sqlQuery(switch (query) {
      case "filter" -> "SELECT auction, price FROM bid WHERE MOD(auction, 123) = 0";
      case "join" -> "SELECT auction, bidder, seller, price FROM bid JOIN auction ON auction = id WHERE category = 10";
      default -> "SELECT auction, COUNT(*), MIN(price), MAX(price), SUM(price) FROM bid GROUP BY auction";
    });
    tables.toChangelogStream(result).addSink(new Total());
    System.gc();
    firstEvent.set(0);
    checksum.set(0);
    env.execute();
    System.out.println((lastResult.get() - firstEvent.get()) / 1e9 + " " + checksum.get());
  }

  public static void main(String[] arguments) throws Exception {
    for (Scanner requests = new Scanner(System.in); requests.hasNext(); ) {
      run(Integer.parseInt(arguments[0]), requests.next(), requests.nextInt());
    }
    System.exit(0);
  }
}
