package dev.thaw.cli.internal.sql;

import dev.thaw.internal.base.option.Secrets;
import java.util.Set;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.internal.TableResultImpl;
import org.apache.flink.table.operations.DescribeCatalogOperation;
import org.apache.flink.table.operations.ExplainOperation;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.ShowCreateCatalogOperation;
import org.apache.flink.table.operations.ShowCreateTableOperation;
import org.apache.flink.table.operations.ShowCreateViewOperation;
import org.apache.flink.types.Row;
import org.apache.flink.util.CollectionUtil;

/** Masks the secrets in Flink's descriptions of catalogs, tables and plans. */
final class SecretMasker {
  private static final String OPTION = "option:";
  private static final Set<Class<?>> QUOTING_OPTIONS =
      Set.of(
          ShowCreateCatalogOperation.class,
          ShowCreateTableOperation.class,
          ShowCreateViewOperation.class,
          DescribeCatalogOperation.class,
          ExplainOperation.class);

  private SecretMasker() {}

  static TableResult withoutSecrets(Operation operation, TableResult result) {
    if (!QUOTING_OPTIONS.contains(operation.getClass())) {
      return result;
    }
    return TableResultImpl.builder()
        .resultKind(result.getResultKind())
        .schema(result.getResolvedSchema())
        .data(
            CollectionUtil.iteratorToList(result.collect()).stream()
                .map(SecretMasker::withoutSecrets)
                .toList())
        .build();
  }

  /** A row holds either one text, or a name and a value. */
  private static Row withoutSecrets(Row row) {
    String first = String.valueOf(row.getField(0));
    if (row.getArity() == 1) {
      return Row.of(Secrets.hide(first));
    }
    return first.startsWith(OPTION)
        ? Row.of(
            first, Secrets.hide(first.substring(OPTION.length()), String.valueOf(row.getField(1))))
        : row;
  }
}
