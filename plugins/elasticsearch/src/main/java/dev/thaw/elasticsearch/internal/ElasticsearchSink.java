package dev.thaw.elasticsearch.internal;

import java.io.IOException;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.data.RowData;

/** Has no state, since a checkpoint waits until Elasticsearch has taken every earlier change. */
record ElasticsearchSink(Configuration options, ActionConverter converter)
    implements Sink<RowData> {
  @Override
  public SinkWriter<RowData> createWriter(WriterInitContext context) throws IOException {
    return new BulkWriter(options, converter, context);
  }
}
