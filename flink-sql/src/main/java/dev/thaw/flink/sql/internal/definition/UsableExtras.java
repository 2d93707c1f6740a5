package dev.thaw.flink.sql.internal.definition;

import dev.thaw.flink.sql.internal.definition.FlinkExtras.Rowtime;
import dev.thaw.flink.sql.internal.definition.FlinkExtras.VirtualColumn;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The {@link FlinkExtras} that fit a schema. A computed column or watermark is left out once
 * another engine has dropped a column that it uses, or has taken its name.
 */
final class UsableExtras {
  private static final Logger LOG = LoggerFactory.getLogger(UsableExtras.class);

  private UsableExtras() {}

  static FlinkExtras of(String table, Schema schema, Map<String, String> properties) {
    FlinkExtras extras = FlinkExtras.read(table, properties);
    Set<String> names = new HashSet<>();
    extras.columns().forEach(column -> names.add(column.name()));
    schema.struct().names().forEach(names::remove);
    List<VirtualColumn> usable = new ArrayList<>();
    for (VirtualColumn column : extras.columns()) {
      if (names.contains(column.name())
          && (column.expression() == null
              || column.expression().render(schema, names).isPresent())) {
        usable.add(
            column.with(
                column.name(),
                predecessorOf(column, schema),
                column.expression(),
                column.comment()));
      } else {
        names.remove(column.name());
        LOG.warn(
            "Table {}: column '{}' is left out, since a column that it uses was dropped, or a"
                + " stored one has its name.",
            table,
            column.name());
      }
    }
    Rowtime rowtime = extras.rowtime();
    if (rowtime != null
        && (rowtime.column().render(schema, names).isEmpty()
            || rowtime.watermark().render(schema, names).isEmpty())) {
      LOG.warn(
          "Table {}: the watermark is left out, since a column that it uses was dropped.", table);
      rowtime = null;
    }
    return new FlinkExtras(usable, rowtime, extras.precisions());
  }

  // Ids mostly rise in the declared order, so a dropped one's stand-in is the next lower.
  private static int predecessorOf(VirtualColumn column, Schema schema) {
    return schema.columns().stream()
        .mapToInt(Field::id)
        .filter(id -> id <= column.after())
        .max()
        .orElse(0);
  }
}
