package dev.thaw.cli.internal.input;

import dev.thaw.cli.internal.input.format.FileRowReader;
import dev.thaw.cli.internal.input.format.FormatOptions;
import dev.thaw.cli.internal.input.format.InputFormat;
import dev.thaw.cli.internal.input.format.ReadRequest;
import dev.thaw.cli.internal.input.value.ValueOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.conversion.DataStructureConverter;
import org.apache.flink.table.data.conversion.DataStructureConverters;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.flink.table.types.utils.TypeConversions;

/** Reads files without a Flink job. */
final class Inputs {
  private Inputs() {}

  /** The options are given as {@code name=value}, without the format's prefix. */
  static InputFormat format(String name, String columns, String... options) {
    Map<String, String> given = new HashMap<>();
    for (String option : options) {
      int equals = option.indexOf('=');
      given.put(name + "." + option.substring(0, equals), option.substring(equals + 1));
    }
    ValueOptions values = new ValueOptions(name, given, ZoneId.of("Europe/Berlin"));
    RowType type =
        (RowType) LogicalTypeParser.parse("ROW<" + columns + ">", Inputs.class.getClassLoader());
    FormatOptions.check(values, type);
    return new InputFormat(values, type, List.of(), null);
  }

  static ListedFile file(Path path) throws IOException {
    return new ListedFile(
        new org.apache.flink.core.fs.Path(path.toUri()),
        Files.size(path),
        Files.getLastModifiedTime(path).toMillis());
  }

  /** Rows as Flink prints them: {@code +I[1, a]}. */
  static List<String> read(InputFormat format, Path path) throws IOException {
    DataStructureConverter<Object, Object> external =
        DataStructureConverters.getConverter(
            TypeConversions.fromLogicalToDataType(format.columns()));
    external.open(Inputs.class.getClassLoader());
    List<String> rows = new ArrayList<>();
    try (FileRowReader reader = format.open(file(path), new ReadRequest(format.columns(), true))) {
      for (RowData row = reader.next(); row != null; row = reader.next()) {
        rows.add(external.toExternal(row).toString());
      }
    }
    return rows;
  }
}
