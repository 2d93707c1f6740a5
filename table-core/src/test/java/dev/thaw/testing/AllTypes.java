package dev.thaw.testing;

import static dev.thaw.schema.Field.optional;
import static dev.thaw.schema.Field.required;

import dev.thaw.schema.DecimalType;
import dev.thaw.schema.ListType;
import dev.thaw.schema.MapType;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import java.util.List;
import java.util.Locale;

/** The columns of {@link RandomRows#allTypes}. */
final class AllTypes {
  // The decimals sit on both sides of each change of physical width.
  private static final List<Type> PRIMITIVES =
      List.of(
          Types.BOOLEAN,
          Types.INT,
          Types.LONG,
          Types.FLOAT,
          Types.DOUBLE,
          Types.decimal(9, 2),
          Types.decimal(18, 6),
          Types.decimal(19, 0),
          Types.decimal(38, 10),
          Types.DATE,
          Types.TIME,
          Types.TIMESTAMP,
          Types.TIMESTAMPTZ,
          Types.STRING,
          Types.UUID,
          Types.fixed(5),
          Types.BINARY);

  private AllTypes() {}

  static Schema.Builder v2() {
    Schema.Builder schema = Schema.builder().required("id", Types.LONG);
    PRIMITIVES.forEach(type -> addBoth(schema, type));
    Type point = Types.struct(required("x", Types.INT), optional("label", Types.STRING));
    addBoth(schema, point);
    addBoth(schema, Types.list(Types.STRING));
    addBoth(schema, Types.map(Types.STRING, Types.DOUBLE));
    return schema
        .optional("dense_list", new ListType(required("element", Types.LONG)))
        .optional(
            "dense_map",
            new MapType(required("key", Types.INT), required("value", Types.decimal(20, 4))))
        .optional("list_of_lists", Types.list(Types.list(Types.INT)))
        .optional("map_of_lists", Types.map(Types.LONG, Types.list(point)))
        .optional(
            "list_of_structs",
            Types.list(
                Types.struct(
                    optional("tags", Types.map(Types.STRING, Types.BINARY)),
                    required("at", Types.TIMESTAMPTZ))))
        .optional(
            "deep",
            Types.struct(
                required("flag", Types.BOOLEAN),
                optional(
                    "middle",
                    Types.struct(
                        optional("inner", point), required("days", Types.list(Types.DATE))))));
  }

  static Schema.Builder v3() {
    Schema.Builder schema = v2();
    addBoth(schema, Types.TIMESTAMP_NS);
    addBoth(schema, Types.TIMESTAMPTZ_NS);
    return schema.optional("opt_unknown", Types.UNKNOWN);
  }

  private static void addBoth(Schema.Builder schema, Type type) {
    String name =
        type.kind().name().toLowerCase(Locale.ROOT)
            + (type instanceof DecimalType decimal ? decimal.precision() : "");
    schema.required("req_" + name, type).optional("opt_" + name, type);
  }
}
