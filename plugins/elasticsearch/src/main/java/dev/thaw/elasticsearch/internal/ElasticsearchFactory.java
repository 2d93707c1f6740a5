package dev.thaw.elasticsearch.internal;

import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.format.EncodingFormat;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.factories.SerializationFormatFactory;

/** Makes the sink of {@code 'connector'='elasticsearch'}. */
public final class ElasticsearchFactory implements DynamicTableSinkFactory {
  /** Dates as Elasticsearch's default format reads them, and decimals without an exponent. */
  private static final Map<String, String> JSON =
      Map.of("timestamp-format.standard", "ISO-8601", "encode.decimal-as-plain-number", "true");

  @Override
  public String factoryIdentifier() {
    return "elasticsearch";
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return ElasticsearchOptions.REQUIRED;
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return ElasticsearchOptions.OPTIONAL;
  }

  @Override
  public DynamicTableSink createDynamicTableSink(DynamicTableFactory.Context context) {
    FactoryUtil.createTableFactoryHelper(this, context).validate();
    Configuration options = Configuration.fromMap(context.getCatalogTable().getOptions());
    ElasticsearchOptions.check(options);
    if (context.getPrimaryKeyIndexes().length == 0) {
      throw new ValidationException(
          "A document's id comes from the primary key. Declare PRIMARY KEY (...) NOT ENFORCED.");
    }
    EncodingFormat<SerializationSchema<RowData>> json =
        FactoryUtil.discoverFactory(
                context.getClassLoader(), SerializationFormatFactory.class, "json")
            .createEncodingFormat(context, Configuration.fromMap(JSON));
    return new ElasticsearchTableSink(
        options,
        context.getPhysicalRowDataType(),
        Arrays.stream(context.getPrimaryKeyIndexes()).boxed().toList(),
        json);
  }
}
