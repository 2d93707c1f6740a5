package dev.thaw.elasticsearch.internal;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.base.sink.writer.DequeRequestBuffer;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.format.EncodingFormat;
import org.apache.flink.table.connector.sink.DataStreamSinkProvider;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/** Tells the planner which changes the index takes, and sends each key to one writer. */
record ElasticsearchTableSink(
    Configuration options,
    DataType row,
    List<Integer> key,
    EncodingFormat<SerializationSchema<RowData>> json)
    implements DynamicTableSink {

  // From Flink 2.3, only insertOnly() takes a plain INSERT. A delete that holds only the key would
  // fail Flink's check of a NOT NULL column.
  @Override
  public ChangelogMode getChangelogMode(ChangelogMode input) {
    List<DataType> columns = row.getChildren();
    return input.containsOnly(RowKind.INSERT)
        ? ChangelogMode.insertOnly()
        : ChangelogMode.upsert(
            IntStream.range(0, columns.size())
                .allMatch(at -> key.contains(at) || columns.get(at).getLogicalType().isNullable()));
  }

  @Override
  public SinkRuntimeProvider getSinkRuntimeProvider(DynamicTableSink.Context context) {
    RowType type = (RowType) row.getLogicalType();
    DocumentIds ids = new DocumentIds(type, key);
    ActionConverter converter =
        new ActionConverter(
            options.get(ElasticsearchOptions.INDEX),
            options.get(ElasticsearchOptions.MAX_SIZE).getBytes(),
            ids,
            TimesAsText.isNeeded(type) ? type : null,
            json.createRuntimeEncoder(context, TimesAsText.type(row)));
    Sink<RowData> sink = sink(options, converter);
    return (DataStreamSinkProvider)
        (provider, rows) -> {
          DataStreamSink<RowData> writers = rows.keyBy(ids).sinkTo(sink).name(asSummaryString());
          provider.generateUid("elasticsearch").ifPresent(writers::uid);
          return writers.setParallelism(
              options.getOptional(FactoryUtil.SINK_PARALLELISM).orElse(rows.getParallelism()));
        };
  }

  /** Has no state, since a checkpoint waits until Elasticsearch has taken every earlier change. */
  private static Sink<RowData> sink(Configuration options, ActionConverter converter) {
    return context -> new BulkWriter(options, converter, context, new DequeRequestBuffer<>());
  }

  @Override
  public DynamicTableSink copy() {
    return this;
  }

  @Override
  public String asSummaryString() {
    return "Elasticsearch " + options.get(ElasticsearchOptions.INDEX);
  }
}
