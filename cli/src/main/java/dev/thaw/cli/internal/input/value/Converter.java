package dev.thaw.cli.internal.input.value;

import com.fasterxml.jackson.databind.JsonNode;
import org.jspecify.annotations.Nullable;

/** Turns a value from a file into Flink's internal form of one type, exactly or not at all. */
@FunctionalInterface
interface Converter {
  /**
   * Refuses a value that the type cannot hold with a {@link BadValue}.
   *
   * @param schema what Kafka Connect's schema says of the value, or a missing node
   */
  @Nullable Object convert(JsonNode value, JsonNode schema);
}
