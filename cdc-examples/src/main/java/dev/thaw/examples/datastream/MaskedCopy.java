package dev.thaw.examples.datastream;

import dev.thaw.catalog.TableLoader;
import dev.thaw.flink.sink.ThawSink;
import dev.thaw.flink.source.ThawSource;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;

/** Keeps a copy of a table of customers in which e-mail addresses show only their domain. */
final class MaskedCopy {
  private MaskedCopy() {}

  /** Both tables have the columns {@code id BIGINT}, their key, and {@code email STRING}. */
  static void addTo(StreamExecutionEnvironment env, TableLoader customers, TableLoader masked) {
    DataStream<RowData> changes =
        ThawSource.forRowData(customers)
            .streaming(true)
            .option("consumer-id", "masked-copy")
            .uid("customers")
            .build(env);
    // At the source's parallelism a map needs no shuffle, so each key's changes stay in order.
    ThawSink.forRowData(changes.map(MaskedCopy::mask, changes.getType()), masked)
        .uid("masked")
        .append();
  }

  /** Keeps the row's kind, which says whether the row is added or removed. */
  private static RowData mask(RowData customer) {
    StringData email =
        customer.isNullAt(1)
            ? null
            : StringData.fromString(
                customer.getString(1).toString().replaceFirst("(?s)^(.*@|.*)", "***@"));
    return GenericRowData.ofKind(customer.getRowKind(), customer.getLong(0), email);
  }
}
