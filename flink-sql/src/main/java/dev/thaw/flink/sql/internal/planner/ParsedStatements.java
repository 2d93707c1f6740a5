package dev.thaw.flink.sql.internal.planner;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.flink.table.catalog.CatalogManager;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Shows each query and {@code CALL} to {@link MisplacedHints} and {@link ArgumentNames} as it was
 * written. Flink discards parts of both when it converts them, so this wraps the planner's
 * converters. Statements that do not concern Thaw pass through unchanged.
 *
 * <p>One planner may serve several copies of Thaw, each in its own class loader. They share one
 * wrapper, and therefore reach each other only through the JDK's and Flink's types.
 */
public final class ParsedStatements implements InvocationHandler, Supplier<Object> {
  private static final Logger LOG = LoggerFactory.getLogger(ParsedStatements.class);
  private static final String PLANNER = "org.apache.flink.table.planner.";
  private static final String CONVERTERS = PLANNER + "operations.converters.SqlNodeConverters";
  private static final String CONVERTER = PLANNER + "operations.converters.SqlNodeConverter";

  private final Object flinkConverter;

  private ParsedStatements(Object flinkConverter) {
    this.flinkConverter = flinkConverter;
  }

  /**
   * Watches the planner that is running on this thread, if there is one. Both checks notice for
   * themselves if this has had no effect.
   */
  public static void watch() {
    StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
        .walk(
            frames ->
                frames
                    .map(StackWalker.StackFrame::getDeclaringClass)
                    .filter(caller -> caller.getName().startsWith(PLANNER))
                    .findFirst())
        .ifPresent(caller -> wrapConverters(caller.getClassLoader()));
  }

  /** Whether the statement that is being converted was shown to the checks. */
  static boolean haveShown(CallStack callers) {
    return callers.has(ParsedStatements.class.getName(), "invoke");
  }

  private static void wrapConverters(ClassLoader planner) {
    try {
      @SuppressWarnings("unchecked") // The keys and values are of the planner's hidden classes.
      Map<Object, Object> byKind =
          (Map<Object, Object>)
              FieldUtils.readStaticField(planner.loadClass(CONVERTERS), "SQLKIND_CONVERTERS", true);
      Class<?>[] interfaces = {planner.loadClass(CONVERTER)};
      // Replacing an earlier wrapper frees the class loader of the copy that made it.
      byKind.replaceAll(
          (kind, converter) ->
              Proxy.newProxyInstance(
                  planner, interfaces, new ParsedStatements(unwrapped(converter))));
    } catch (ReflectiveOperationException | RuntimeException e) {
      LOG.warn("Cannot see statements as they were written, so some will be refused", e);
    }
  }

  private static Object unwrapped(Object converter) {
    return Proxy.isProxyClass(converter.getClass())
            && Proxy.getInvocationHandler(converter) instanceof Supplier<?> earlier
        ? earlier.get()
        : converter;
  }

  @Override
  public Object get() {
    return flinkConverter;
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments)
      throws Throwable {
    if (method.getName().equals("convertSqlNode")) {
      Object statement = requireNonNull(arguments)[0];
      CatalogManager session = (CatalogManager) Members.call(arguments[1], "getCatalogManager");
      if (SqlNodes.is(statement, "PROCEDURE_CALL")) {
        ArgumentNames.passOn(statement, session);
      } else {
        MisplacedHints.refuse(statement, session);
      }
    }
    try {
      return method.invoke(flinkConverter, arguments);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }
}
