package dev.thaw.flink.sql.internal.planner;

import java.lang.reflect.Field;
import java.util.Optional;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Finds the user's environment, which the planner hands to connectors in a wrapper. */
final class UserEnvironment {
  private UserEnvironment() {}

  /** The wrapper has no getter, so this is empty if it no longer has such a field. */
  static Optional<StreamExecutionEnvironment> behind(StreamExecutionEnvironment wrapper) {
    for (Field field : wrapper.getClass().getDeclaredFields()) {
      if (field.getType() == StreamExecutionEnvironment.class && field.trySetAccessible()) {
        try {
          return Optional.ofNullable((StreamExecutionEnvironment) field.get(wrapper));
        } catch (IllegalAccessException e) {
          throw new IllegalStateException("Cannot read " + field, e);
        }
      }
    }
    return Optional.empty();
  }
}
