package dev.thaw.flink.sql.internal.planner;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * The methods that are running on a thread. Where Flink makes the same call for two different
 * statements, only the callers tell which one it is.
 *
 * @param frames innermost first
 * @param exists whether this version of Flink has a method, running or not
 */
public record CallStack(List<Method> frames, Predicate<Method> exists) {
  private static final String TABLE_API = "org.apache.flink.table.";

  /** A method, with the full name of its class. */
  public record Method(String type, String name) {
    @Override
    public String toString() {
      return type.substring(type.lastIndexOf('.') + 1) + "." + name;
    }
  }

  public static CallStack current() {
    List<StackWalker.StackFrame> frames =
        StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
            .walk(all -> all.toList());
    // The planner has a class loader of its own, which is found through its frames.
    List<ClassLoader> loaders =
        frames.stream()
            .map(frame -> frame.getDeclaringClass().getClassLoader())
            .filter(Objects::nonNull)
            .distinct()
            .toList();
    return new CallStack(
        frames.stream()
            .map(frame -> new Method(frame.getClassName(), frame.getMethodName()))
            .toList(),
        method -> loaders.stream().anyMatch(loader -> declares(loader, method)));
  }

  private static boolean declares(ClassLoader loader, Method method) {
    try {
      return Arrays.stream(Class.forName(method.type(), false, loader).getDeclaredMethods())
          .anyMatch(declared -> declared.getName().equals(method.name()));
    } catch (ClassNotFoundException e) {
      return false;
    }
  }

  boolean has(String type, String name) {
    return frames.contains(new Method(type, name));
  }

  /** The running methods of one class, innermost first, each followed by a space. */
  String methodsOf(String type) {
    return frames.stream()
        .filter(frame -> frame.type().equals(type))
        .map(frame -> frame.name() + " ")
        .collect(Collectors.joining());
  }

  /**
   * The calls from the Table API to a catalog, as {@code Class.method} and a space for each step,
   * innermost first. It is empty if a program calls the catalog itself. The catalog manager and the
   * SQL gateway are left out, since every statement passes through them.
   */
  String pathToCatalog() {
    return frames.stream()
        .dropWhile(frame -> !frame.type().startsWith(TABLE_API))
        .takeWhile(
            frame ->
                frame.type().startsWith(TABLE_API)
                    && !frame.type().startsWith(TABLE_API + "gateway."))
        .filter(frame -> !frame.type().equals(TABLE_API + "catalog.CatalogManager"))
        .map(frame -> frame + " ")
        .collect(Collectors.joining());
  }

  /** Fails unless Flink has these methods. Otherwise their absence from the stack means nothing. */
  void requireMethods(String type, List<String> names, String question) {
    for (String name : names) {
      Method method = new Method(type, name);
      if (!exists.test(method)) {
        throw Planner.unknown(question, "it has no " + method);
      }
    }
  }
}
