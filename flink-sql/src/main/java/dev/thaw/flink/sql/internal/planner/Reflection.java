package dev.thaw.flink.sql.internal.planner;

import java.util.Objects;
import java.util.concurrent.Callable;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.jspecify.annotations.Nullable;

/** Reflection on Flink's internal classes. If a name is missing, the statement is refused. */
final class Reflection {
  private Reflection() {}

  static Object call(Object target, String method, Object... arguments) {
    return reflect(() -> MethodUtils.invokeMethod(target, method, arguments));
  }

  /** For a method whose exceptions are about the user's statement, and so are passed on. */
  static Object delegate(Object target, String method, Object... arguments) {
    try {
      return MethodUtils.invokeMethod(target, method, arguments);
    } catch (ReflectiveOperationException e) {
      throw e.getCause() instanceof RuntimeException thrown
          ? thrown
          : Planner.unknown(Objects.requireNonNullElse(e.getCause(), e));
    }
  }

  /** Calls a static method of a class that only the planner's class loader has. */
  static Object callStatic(ClassLoader planner, String type, String method, Object... arguments) {
    return reflect(
        () -> MethodUtils.invokeStaticMethod(planner.loadClass(type), method, arguments));
  }

  static Class<?> type(ClassLoader planner, String name) {
    return reflect(() -> planner.loadClass(name));
  }

  /** Whether one of the planner's objects is of a class. Null is of none. */
  static boolean is(@Nullable Object target, String className) {
    return target != null && type(target.getClass().getClassLoader(), className).isInstance(target);
  }

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // The caller knows the field.
  static <T> T read(Object target, String field) {
    return (T) reflect(() -> FieldUtils.readField(target, field, true));
  }

  static void write(Object target, String field, Object value) {
    reflect(
        () -> {
          FieldUtils.writeField(target, field, value, true);
          return target;
        });
  }

  private static <T> T reflect(Callable<T> access) {
    try {
      return access.call();
    } catch (Exception e) {
      throw Planner.unknown(Objects.requireNonNullElse(e.getCause(), e));
    }
  }
}
