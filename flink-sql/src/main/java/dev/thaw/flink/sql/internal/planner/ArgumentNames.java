package dev.thaw.flink.sql.internal.planner;

import static java.util.Objects.requireNonNull;

import dev.thaw.error.UnsupportedFeatureException;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.jspecify.annotations.Nullable;

/**
 * Shows Thaw's procedures the argument names that a {@code CALL} was written with.
 *
 * <p>Flink picks out the arguments that a procedure declares and drops the others. Neither the
 * catalog nor the procedure is told, so a misspelt argument looks like one that was left out. The
 * names last until the planner converts the call, so this wraps the planner's converter for calls.
 * Other catalogs' procedures pass through it unchanged.
 *
 * <p>One planner may serve several copies of Thaw, each in its own class loader. They share one
 * wrapper, and therefore reach each other only through the JDK's interfaces.
 */
public final class ArgumentNames implements InvocationHandler, Supplier<Object> {
  private static final String PLANNER = "org.apache.flink.table.planner.";
  private static final String CONVERTERS = PLANNER + "operations.converters.SqlNodeConverters";
  private static final String CONVERTER = PLANNER + "operations.converters.SqlNodeConverter";

  private final Object flinkConverter;

  private ArgumentNames(Object flinkConverter) {
    this.flinkConverter = flinkConverter;
  }

  /**
   * Makes the planner that is running on this thread, if there is one, pass the names to each
   * procedure of Thaw's that is a {@code Consumer<List<String>>}. A procedure that has not been
   * given them must refuse to run, with {@link #cannotTell}.
   */
  public static void watchCalls() {
    StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
        .walk(
            frames ->
                frames
                    .map(StackWalker.StackFrame::getDeclaringClass)
                    .filter(caller -> caller.getName().startsWith(PLANNER))
                    .findFirst())
        .ifPresent(caller -> wrapConverter(caller.getClassLoader()));
  }

  public static UnsupportedFeatureException cannotTell() {
    return new UnsupportedFeatureException(
        "Thaw cannot check the argument names of this CALL on Flink "
            + EnvironmentInformation.getVersion()
            + ", and Flink would ignore a misspelt one. Nothing was changed. Run the call with"
            + " thaw sql, or on a Flink version that Thaw supports.");
  }

  private static void wrapConverter(ClassLoader planner) {
    try {
      Field registry = planner.loadClass(CONVERTERS).getDeclaredField("SQLKIND_CONVERTERS");
      registry.setAccessible(true);
      @SuppressWarnings("unchecked") // The keys and values are of the planner's hidden classes.
      Map<Object, Object> byKind = (Map<Object, Object>) registry.get(null);
      Class<?>[] interfaces = {planner.loadClass(CONVERTER)};
      for (Map.Entry<Object, Object> entry : byKind.entrySet()) {
        if (entry.getKey().toString().equals("PROCEDURE_CALL")) {
          // Replacing an earlier wrapper frees the class loader of the copy that made it.
          ArgumentNames wrapper = new ArgumentNames(unwrapped(entry.getValue()));
          entry.setValue(Proxy.newProxyInstance(planner, interfaces, wrapper));
        }
      }
    } catch (ReflectiveOperationException | RuntimeException e) {
      throw because(e);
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
      passNames(requireNonNull(arguments)[0]);
    }
    try {
      return method.invoke(flinkConverter, arguments);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }

  private static void passNames(Object statement) {
    Object procedure;
    List<String> names = new ArrayList<>();
    try {
      Object call = operandsOf(statement).get(0);
      procedure = read(call, "getOperator", "getContextResolveProcedure", "getProcedure");
      for (Object operand : operandsOf(call)) {
        if (read(operand, "getKind").toString().equals("ARGUMENT_ASSIGNMENT")) {
          names.add((String) read(operandsOf(operand).get(1), "getSimple"));
        }
      }
    } catch (ReflectiveOperationException e) {
      // Thaw's procedures then refuse to run, and those of other catalogs are not disturbed.
      return;
    }
    if (procedure instanceof Consumer && procedure.getClass().getName().startsWith("dev.thaw.")) {
      @SuppressWarnings("unchecked") // See watchCalls.
      Consumer<List<String>> check = (Consumer<List<String>>) procedure;
      check.accept(names);
    }
  }

  private static List<?> operandsOf(Object call) throws ReflectiveOperationException {
    return (List<?>) read(call, "getOperandList");
  }

  private static Object read(Object start, String... getters) throws ReflectiveOperationException {
    Object value = start;
    for (String getter : getters) {
      value = value.getClass().getMethod(getter).invoke(value);
    }
    return value;
  }

  private static UnsupportedFeatureException because(Exception cause) {
    UnsupportedFeatureException refusal = cannotTell();
    refusal.addSuppressed(cause);
    return refusal;
  }
}
