package dev.thaw.elasticsearch.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.connector.base.sink.writer.ElementConverter;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Turns a change into an action: a new row replaces its document, and an old one deletes it.
 *
 * @param typeWithTimes the row's type if it holds a TIME; null otherwise
 */
record ActionConverter(
    String index,
    long maxBytes,
    DocumentIds ids,
    @Nullable RowType typeWithTimes,
    SerializationSchema<RowData> json)
    implements ElementConverter<RowData, BulkAction> {
  private static final int LONGEST_ID = 512;

  @Override
  public void open(WriterInitContext context) {
    try {
      json.open(context.asSerializationSchemaInitializationContext());
    } catch (Exception e) {
      throw new IllegalStateException("Flink's JSON format did not start", e);
    }
  }

  @Override
  public BulkAction apply(RowData row, SinkWriter.Context context) {
    String id = ids.getKey(row);
    if (id.isEmpty() || id.getBytes(UTF_8).length > LONGEST_ID) {
      throw refused(
          id,
          "an id has 1 to " + LONGEST_ID + " bytes. Filter the row out, or use a hash of the key");
    }
    // A -U must delete too: a filter may have dropped the +U that follows it.
    boolean adds = row.getRowKind() == RowKind.INSERT || row.getRowKind() == RowKind.UPDATE_AFTER;
    BulkAction action = BulkAction.of(index, id, adds ? document(row) : null);
    if (action.size() > maxBytes) {
      String raise = ElasticsearchOptions.MAX_SIZE.key();
      throw refused(id, "it takes " + action.size() + " bytes. Raise '" + raise + "'");
    }
    return action;
  }

  private byte[] document(RowData row) {
    return json.serialize(
        typeWithTimes == null ? row : TimesAsText.row(typeWithTimes.getChildren(), row));
  }

  private IllegalArgumentException refused(String id, String why) {
    return new IllegalArgumentException(
        "Elasticsearch index '" + index + "' cannot take document '" + id + "': " + why + ".");
  }
}
