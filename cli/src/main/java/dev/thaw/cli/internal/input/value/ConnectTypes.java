package dev.thaw.cli.internal.input.value;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The logical types that Debezium and Kafka Connect name in an event's schema. */
final class ConnectTypes {
  private static final Map<String, TimeUnit> TIMES =
      Map.of(
          "org.apache.kafka.connect.data.Time", TimeUnit.MILLISECONDS,
          "io.debezium.time.Time", TimeUnit.MILLISECONDS,
          "io.debezium.time.MicroTime", TimeUnit.MICROSECONDS,
          "io.debezium.time.NanoTime", TimeUnit.NANOSECONDS,
          "io.debezium.time.MicroDuration", TimeUnit.MICROSECONDS);
  private static final Map<String, TimeUnit> DATES_AND_TIMESTAMPS =
      Map.of(
          "org.apache.kafka.connect.data.Date", TimeUnit.DAYS,
          "io.debezium.time.Date", TimeUnit.DAYS,
          "org.apache.kafka.connect.data.Timestamp", TimeUnit.MILLISECONDS,
          "io.debezium.time.Timestamp", TimeUnit.MILLISECONDS,
          "io.debezium.time.MicroTimestamp", TimeUnit.MICROSECONDS,
          "io.debezium.time.NanoTimestamp", TimeUnit.NANOSECONDS);

  private ConnectTypes() {}

  /** Empty if the value has no logical type. */
  static String name(JsonNode schema) {
    return schema.path("name").asText();
  }

  static @Nullable TimeUnit unitSinceMidnight(JsonNode schema) {
    return TIMES.get(name(schema));
  }

  static @Nullable TimeUnit unitSinceEpoch(JsonNode schema) {
    return DATES_AND_TIMESTAMPS.get(name(schema));
  }

  /** Decodes a binary decimal that states its scale. Returns null for any other value. */
  static @Nullable BigDecimal decimal(JsonNode value, JsonNode schema) {
    if (value.size() == 2 && value.path("scale").isInt() && value.path("value").isTextual()) {
      return unscaled(value.path("value"), value.path("scale").intValue());
    } else if (!value.isTextual() || !isDecimal(schema)) {
      return null;
    }
    String scale = schema.path("parameters").path("scale").asText();
    try {
      return unscaled(value, Integer.parseInt(scale));
    } catch (NumberFormatException e) {
      throw BadValue.of(value, "is a decimal whose scale is missing from the event's schema.");
    }
  }

  static boolean isDecimal(JsonNode schema) {
    String name = name(schema);
    return name.equals("org.apache.kafka.connect.data.Decimal")
        || name.equals("io.debezium.data.VariableScaleDecimal");
  }

  static BigDecimal unscaled(JsonNode base64, int scale) {
    try {
      return new BigDecimal(new BigInteger(Base64.getDecoder().decode(base64.asText())), scale);
    } catch (IllegalArgumentException e) {
      throw BadValue.of(base64, "is not a decimal in base64.");
    }
  }
}
