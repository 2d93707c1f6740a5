package dev.thaw.cli.internal.input.format;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.thaw.cli.internal.input.value.RowConverter;
import java.io.IOException;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** The format {@code json}: one object for each row. */
record JsonRows(JsonRecords records, RowConverter converter, FieldMatch match)
    implements FileRowReader.Parser {

  @Override
  public @Nullable RowData next() throws IOException {
    JsonNode record = records.next();
    if (record == null) {
      match.requireAny();
      return null;
    }
    match.see(record, records.line());
    return converter.convert(record, MissingNode.getInstance());
  }
}
