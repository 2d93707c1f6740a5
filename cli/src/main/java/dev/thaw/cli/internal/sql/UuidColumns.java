package dev.thaw.cli.internal.sql;

import dev.thaw.flink.sql.internal.syntax.Tokens;
import dev.thaw.schema.FixedType;
import dev.thaw.schema.ListType;
import dev.thaw.schema.MapType;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Decides which {@code BINARY(16)} values of a result are UUIDs, for which Flink has no type. The
 * query's plan is not accessible, so this looks at the tables that the query mentions.
 */
final class UuidColumns implements Predicate<String> {
  private final Set<String> uuids = new HashSet<>();
  private final Set<String> others = new HashSet<>();
  private final boolean castsToBinary;

  UuidColumns(List<Schema> tables, String sql) {
    tables.forEach(schema -> collect("", schema.struct()));
    Tokens tokens = new Tokens(sql);
    castsToBinary =
        IntStream.range(0, tokens.size())
            .anyMatch(
                i ->
                    tokens.has(i, "BINARY ( 16") || (tokens.has(i, "X") && tokens.isString(i + 1)));
  }

  private void collect(String name, Type type) {
    if (type instanceof StructType struct) {
      struct.fields().forEach(field -> collect(field.name(), field.type()));
    } else if (type instanceof ListType list) {
      collect(name, list.element().type());
    } else if (type instanceof MapType map) {
      collect(name, map.key().type());
      collect(name, map.value().type());
    } else if (type.equals(Types.UUID)) {
      uuids.add(name);
    } else if (type.equals(new FixedType(16))) {
      others.add(name);
    }
  }

  /**
   * Whether a column or field holds UUIDs. An unknown name, such as an alias, does if the query has
   * no other source of {@code BINARY(16)} values.
   */
  @Override
  public boolean test(String name) {
    return uuids.contains(name)
        ? !others.contains(name)
        : !uuids.isEmpty() && others.isEmpty() && !castsToBinary;
  }
}
