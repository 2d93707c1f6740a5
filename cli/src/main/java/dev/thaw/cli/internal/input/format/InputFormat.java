package dev.thaw.cli.internal.input.format;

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
 * @param columns all that the files hold
 * @param key the declared primary key, or empty
 * @param decoder for another tool's JSON events, Flink's decoder of all the columns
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

  /** These of the columns, in this order. */
  public RowType select(List<String> names) {
    return new RowType(
        names.stream().map(name -> columns.getFields().get(columns.getFieldIndex(name))).toList());
  }

  public FileRowReader open(ListedFile file, ReadRequest selection) {
    BufferedReader text = null;
    try {
      text = file.openText();
      boolean skipsBadRows = options.flag(ValueOptions.IGNORE_ERRORS);
      return new FileRowReader(file, parser(file, text, selection, skipsBadRows), skipsBadRows);
    } catch (IOException e) {
      IOUtils.closeQuietly(text);
      throw FileRowReader.unreadable(file, e);
    } catch (ThawException e) {
      IOUtils.closeQuietly(text);
      throw e;
    }
  }

  private FileRowReader.Parser parser(
      ListedFile file, BufferedReader text, ReadRequest selection, boolean skipsBadRows)
      throws IOException {
    if (options.format().equals("csv")) {
      return new CsvRows(text, CsvLayout.of(file, text, columns, options), selection, options);
    }
    JsonRecords records = new JsonRecords(text, skipsBadRows);
    if (decoder != null) {
      return new DecodedChanges(records, decoder, columns, selection);
    }
    FieldMatch match = new FieldMatch(file, columns.getFieldNames());
    return options.isDebezium()
        ? new DebeziumChanges(records, match, selection, key, options)
        : new JsonRows(records, new RowConverter(selection.columns(), options), match);
  }
}
