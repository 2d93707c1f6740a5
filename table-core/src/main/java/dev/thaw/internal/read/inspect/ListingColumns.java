package dev.thaw.internal.read.inspect;

import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.ListType;
import dev.thaw.schema.MapType;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The columns of a metadata table, each with the function that computes its value. */
final class ListingColumns<T> {
  private final List<Field> fields = new ArrayList<>();
  private final List<Function<T, @Nullable Object>> values = new ArrayList<>();

  ListingColumns<T> required(String name, Type type, Function<T, @Nullable Object> value) {
    return add(Field.required(name, type), value);
  }

  ListingColumns<T> optional(String name, Type type, Function<T, @Nullable Object> value) {
    return add(Field.optional(name, type), value);
  }

  /** A required timestamp, from milliseconds since 1970. */
  ListingColumns<T> time(String name, ToLongFunction<T> millis) {
    return required(
        name, Types.TIMESTAMPTZ, item -> Instant.ofEpochMilli(millis.applyAsLong(item)));
  }

  StructType type() {
    return new StructType(fields);
  }

  Row row(T item) {
    return Row.of(values.stream().map(value -> value.apply(item)).toArray());
  }

  /** A listing with one part. The items are not loaded until it is read. */
  Listing over(Supplier<Stream<T>> items) {
    return new Listing(type(), () -> 1, part -> items.get().map(this::row));
  }

  static Type listOf(Type element) {
    return new ListType(Field.required("element", element));
  }

  static Type mapOf(Type key, Type value) {
    return new MapType(Field.required("key", key), Field.required("value", value));
  }

  private ListingColumns<T> add(Field field, Function<T, @Nullable Object> value) {
    fields.add(field);
    values.add(value);
    return this;
  }
}
