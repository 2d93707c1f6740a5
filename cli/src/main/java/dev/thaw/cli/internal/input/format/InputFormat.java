package dev.thaw.cli.internal.input.format;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.thaw.cli.internal.input.ListedFile;
import dev.thaw.cli.internal.input.value.RowConverter;
import dev.thaw.cli.internal.input.value.ValueOptions;
import dev.thaw.error.ThawException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * How to read a table's files.
 *
 * @param columns all columns that the files hold
 * @param key the declared primary key, or empty
 * @param decoder Flink's decoder of all columns, for change formats other than Debezium's
 */
public record InputFormat(
    ValueOptions options,
    RowType columns,
    List<String> key,
    @Nullable DeserializationSchema<RowData> decoder)
    implements Serializable {

  /** Whether the files hold changes of rows. */
  public boolean hasChanges() {
    return options.format().endsWith("-json");
  }

  /** The row type of the named columns, in the given order. */
  public RowType select(List<String> names) {
    return new RowType(
        names.stream().map(name -> columns.getFields().get(columns.getFieldIndex(name))).toList());
  }

  public FileRowReader open(ListedFile file, ReadRequest request) {
    BufferedReader text = null;
    try {
      text = file.openText();
      boolean skipsBadRows = options.flag(ValueOptions.IGNORE_ERRORS);
      if (options.format().equals("csv")) {
        CsvLayout layout = CsvLayout.of(file, text, columns, options);
        CsvDialect.Records records = layout.dialect().read(text);
        return new FileRowReader(
            file, records, new CsvRows(records, layout, request, options), skipsBadRows);
      }
      JsonRecords records = new JsonRecords(file, text, skipsBadRows);
      return new FileRowReader(file, records, jsonParser(records, request), skipsBadRows);
    } catch (IOException e) {
      IOUtils.closeQuietly(text);
      throw FileRowReader.unreadable(file, e);
    } catch (ThawException e) {
      IOUtils.closeQuietly(text);
      throw e;
    }
  }

  private FileRowReader.Parser jsonParser(JsonRecords records, ReadRequest request)
      throws IOException {
    if (decoder != null) {
      return new DecodedChanges(records, decoder, columns, request);
    } else if (options.isDebezium()) {
      return new DebeziumChanges(records, this, request);
    }
    List<String> names = columns.getFieldNames();
    RowConverter converter = new RowConverter(request.columns(), options);
    return () -> {
      JsonNode record = records.next();
      if (record == null) {
        return null;
      }
      records.expectColumns(record, names);
      return converter.convert(record, MissingNode.getInstance());
    };
  }
}
