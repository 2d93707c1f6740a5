package dev.thaw.cli.internal.input.value;

import com.fasterxml.jackson.databind.JsonNode;
import org.jspecify.annotations.Nullable;

/** Converts a value from a file exactly to Flink's internal form of one type. */
@FunctionalInterface
interface Converter {
  /**
   * Throws a {@link BadValue} if the type cannot hold the value.
   *
   * @param schema the value's Kafka Connect schema, or a missing node
   */
  @Nullable Object convert(JsonNode value, JsonNode schema);
}
