package dev.thaw.flink.sql.internal.planner;

import java.util.Objects;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.commons.lang3.reflect.MethodUtils;

/** Reaches members of Flink's classes by name. A name that is gone refuses the statement. */
final class Members {
  private Members() {}

  static Object call(Object target, String method, Object... arguments) {
    return reach(() -> MethodUtils.invokeMethod(target, method, arguments));
  }

  /** Calls a static method of a class that only the planner's class loader has. */
  static Object callStatic(ClassLoader planner, String type, String method, Object... arguments) {
    return reach(() -> MethodUtils.invokeStaticMethod(planner.loadClass(type), method, arguments));
  }

  static Class<?> type(ClassLoader planner, String name) {
    return reach(() -> planner.loadClass(name));
  }

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // The caller knows the field.
  static <T> T read(Object target, String field) {
    return (T) reach(() -> FieldUtils.readField(target, field, true));
  }

  static void write(Object target, String field, Object value) {
    reach(
        () -> {
          FieldUtils.writeField(target, field, value, true);
          return target;
        });
  }

  private interface Access<T> {
    T run() throws ReflectiveOperationException;
  }

  private static <T> T reach(Access<T> access) {
    try {
      return access.run();
    } catch (ReflectiveOperationException | IllegalArgumentException e) {
      throw Planner.unknown(Objects.requireNonNullElse(e.getCause(), e));
    }
  }
}
