package dev.thaw.cli.internal.input.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.cli.internal.input.value.BadValue;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.InstantiationUtil;
import org.apache.flink.util.SimpleUserCodeClassLoader;
import org.apache.flink.util.UserCodeClassLoader;
import org.jspecify.annotations.Nullable;

/** The JSON events of Canal, Maxwell or GoldenGate, each passed to Flink's decoder. */
final class DecodedChanges implements FileRowReader.Parser {
  private record DecoderContext() implements DeserializationSchema.InitializationContext {
    @Override
    public MetricGroup getMetricGroup() {
      return new UnregisteredMetricsGroup();
    }

    @Override
    public UserCodeClassLoader getUserCodeClassLoader() {
      return SimpleUserCodeClassLoader.create(DecodedChanges.class.getClassLoader());
    }
  }

  private final JsonRecords records;
  private final DeserializationSchema<RowData> decoder;
  private final int[] positions;
  private Iterator<RowData> pending = Collections.emptyIterator();

  DecodedChanges(
      JsonRecords records,
      DeserializationSchema<RowData> shared,
      RowType columns,
      ReadRequest request)
      throws IOException {
    this.records = records;
    this.positions =
        request.columns().getFieldNames().stream().mapToInt(columns::getFieldIndex).toArray();
    try {
      this.decoder = InstantiationUtil.clone(shared);
      decoder.open(new DecoderContext());
    } catch (Exception e) {
      throw new IOException(e);
    }
  }

  @Override
  public @Nullable RowData next() throws IOException {
    while (!pending.hasNext()) {
      JsonNode event = records.next();
      if (event == null) {
        return null;
      }
      List<RowData> changes = new ArrayList<>();
      try {
        decoder.deserialize(event.toString().getBytes(UTF_8), new ListCollector<>(changes));
      } catch (IOException e) {
        throw new BadValue("Flink cannot read the event: " + ExceptionUtils.getRootCauseMessage(e));
      }
      pending = changes.iterator();
    }
    return ProjectedRowData.from(positions).replaceRow(pending.next());
  }
}
