package dev.thaw.cli.internal.input.sql;

import static org.apache.flink.connector.file.table.FileSystemConnectorOptions.PARTITION_DEFAULT_NAME;
import static org.apache.flink.connector.file.table.FileSystemConnectorOptions.PATH;
import static org.apache.flink.connector.file.table.FileSystemConnectorOptions.SOURCE_MONITOR_INTERVAL;
import static org.apache.flink.connector.file.table.FileSystemConnectorOptions.SOURCE_PATH_REGEX_PATTERN;

import dev.thaw.cli.internal.input.InputFolder;
import dev.thaw.cli.internal.input.format.FormatOptions;
import dev.thaw.cli.internal.input.format.InputFormat;
import dev.thaw.cli.internal.input.order.ReadRules;
import dev.thaw.cli.internal.input.order.ReadRules.DeclaredOrder;
import dev.thaw.cli.internal.input.value.ValueOptions;
import dev.thaw.flink.sql.internal.option.SessionZone;
import dev.thaw.internal.base.option.Option;
import dev.thaw.internal.base.option.OptionReader;
import java.io.Serializable;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.connector.file.table.FileSystemTableFactory;
import org.apache.flink.core.fs.Path;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DeserializationFormatFactory;
import org.apache.flink.table.factories.DynamicTableFactory.Context;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.runtime.connector.source.ScanRuntimeProviderContext;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.utils.TypeConversions;
import org.jspecify.annotations.Nullable;

/**
 * A table declared with {@code 'connector'='filesystem'}.
 *
 * @param columns the columns stored in the files, and the partition columns
 * @param interval how often to look for new files, or null to read only the existing ones
 */
record FileTable(
    ObjectIdentifier name,
    RowType columns,
    InputFolder folder,
    InputFormat format,
    PartitionFolders partitions,
    @Nullable Duration interval,
    @Nullable DeclaredOrder declaredOrder)
    implements Serializable {
  /** For these formats, Thaw orders the files and splits them into events, which Flink decodes. */
  private static final Set<String> DECODED_BY_FLINK =
      Set.of("canal-json", "maxwell-json", "ogg-json");

  static boolean isReadHere(Map<String, String> options) {
    String format = options.getOrDefault(FactoryUtil.FORMAT.key(), "");
    return FileSystemTableFactory.IDENTIFIER.equals(options.get(FactoryUtil.CONNECTOR.key()))
        && (FormatOptions.isOwn(format) || DECODED_BY_FLINK.contains(format));
  }

  static FileTable of(Context context) {
    ValueOptions values = valueOptions(context);
    FactoryUtil.TableFactoryHelper helper =
        FactoryUtil.createTableFactoryHelper(new FileSystemTableFactory(), context);
    RowType columns = (RowType) context.getPhysicalRowDataType().getLogicalType();
    List<String> partitionKeys = context.getCatalogTable().getPartitionKeys();
    RowType stored = columnsWhere(columns, name -> !partitionKeys.contains(name));
    DeserializationSchema<RowData> decoder = null;
    if (FormatOptions.isOwn(values.format())) {
      FormatOptions.check(values, stored);
      helper.validateExcept(values.key(""), ReadRules.ORDER_OPTION.key());
    } else {
      decoder =
          helper
              .discoverDecodingFormat(DeserializationFormatFactory.class, FactoryUtil.FORMAT)
              .createRuntimeDecoder(
                  ScanRuntimeProviderContext.INSTANCE,
                  TypeConversions.fromLogicalToDataType(stored));
      helper.validateExcept(ReadRules.ORDER_OPTION.key());
    }
    ReadableConfig options = helper.getOptions();
    OptionReader given = OptionReader.of(values.given());
    Duration interval = options.get(SOURCE_MONITOR_INTERVAL);
    if (interval != null && interval.toMillis() <= 0) {
      throw given.invalid(Option.text(SOURCE_MONITOR_INTERVAL.key()), "1 ms or more");
    }
    ResolvedSchema schema = context.getCatalogTable().getResolvedSchema();
    List<String> key = schema.getPrimaryKey().map(UniqueConstraint::getColumns).orElse(List.of());
    return new FileTable(
        context.getObjectIdentifier(),
        columns,
        new InputFolder(
            new Path(options.get(PATH)),
            options.getOptional(SOURCE_PATH_REGEX_PATTERN).map(Pattern::compile).orElse(null)),
        new InputFormat(values, stored, List.copyOf(key), decoder),
        new PartitionFolders(
            columnsWhere(columns, partitionKeys::contains),
            options.get(PARTITION_DEFAULT_NAME),
            values.zone()),
        interval,
        given.find(ReadRules.ORDER_OPTION));
  }

  private static RowType columnsWhere(RowType row, Predicate<String> name) {
    return new RowType(
        false, row.getFields().stream().filter(field -> name.test(field.getName())).toList());
  }

  /** Checks a table that Flink's connector is to write, and removes the option that it refuses. */
  static ResolvedCatalogTable forWriting(Context context) {
    ValueOptions values = valueOptions(context);
    if (FormatOptions.isOwn(values.format())) {
      FormatOptions.check(values, (RowType) context.getPhysicalRowDataType().getLogicalType());
      FormatOptions.checkWritable(values);
    }
    Map<String, String> options = new HashMap<>(values.given());
    options.remove(ReadRules.ORDER_OPTION.key());
    return context.getCatalogTable().copy(options);
  }

  private static ValueOptions valueOptions(Context context) {
    Map<String, String> options = context.getCatalogTable().getOptions();
    return new ValueOptions(
        options.getOrDefault(FactoryUtil.FORMAT.key(), ""),
        options,
        SessionZone.of(context.getConfiguration()));
  }
}
