package dev.thaw.flink.sql.internal.planner;

import static dev.thaw.flink.sql.internal.planner.Reflection.call;
import static dev.thaw.flink.sql.internal.planner.SqlNodes.operandsOf;
import static java.util.Objects.requireNonNull;

import dev.thaw.error.UnsupportedFeatureException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.operations.DeleteFromFilterOperation;
import org.apache.flink.table.operations.ModifyOperation;
import org.jspecify.annotations.Nullable;

/**
 * Shows statements to {@link MisplacedHints}, Thaw's procedures, {@link Staging} and {@link
 * TimeConstants} as they were written. Flink discards parts of them when it converts them, so this
 * wraps the planner's converters. Statements that do not concern Thaw pass through unchanged.
 *
 * <p>One planner may serve several copies of Thaw, each in its own class loader. They share one
 * wrapper, and therefore reach each other only through the JDK's and Flink's types.
 *
 * @param flink Flink's converter, or one of the {@link #DIRECT_METHODS}
 */
public record ParsedStatements(Object flink) implements InvocationHandler, Supplier<Object> {

  private static final String OPERATIONS = Planner.PACKAGE + "operations.";
  static final String CONVERSION = OPERATIONS + "SqlNodeToOperationConversion";
  private static final Pattern SESSION_CLASSES =
      Pattern.compile(
          "org\\.apache\\.flink\\.table\\.(api|catalog|gateway|planner|factories\\.Planner)");

  /**
   * The statements that hold a query or a hint, by the simple name of their syntax tree's class.
   */
  private static final Set<String> WATCHED =
      Set.of(
          "SqlCreateView",
          "SqlAlterViewAs",
          "SqlCreateTableAs",
          "SqlReplaceTableAs",
          "RichSqlInsert",
          "SqlStatementSet",
          "SqlUpdate",
          "SqlDelete");

  /** The private methods that Flink calls for those of them that have no converter. */
  private static final Set<String> DIRECT_METHODS =
      Set.of(
          "convertSqlInsert",
          "convertSqlStatementSet",
          "convertUpdate",
          "convertDelete",
          "convertCreateTableAS");

  private static volatile @Nullable String failure;

  /**
   * Wraps the converters, unless this copy of Thaw has done so. It does nothing outside a SQL
   * session, where it would load the planner for no reason.
   */
  public static void watch() {
    CallStack callers = CallStack.current();
    if (callers.frames().stream().noneMatch(by -> SESSION_CLASSES.matcher(by.type()).lookingAt())) {
      return;
    }
    try {
      wrapConverters(Planner.classLoader(), callers);
      failure = null;
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      failure = e.toString();
    }
  }

  /** Refuses if the converters could not be wrapped, since none of the checks has run then. */
  static void requireWatched() {
    String cause = failure;
    if (cause != null) {
      throw Planner.unknown("what the statement's text says", cause);
    }
  }

  /** Whether the statement that is being converted was shown to the checks. */
  static boolean haveShown(CallStack callers) {
    return callers.has(ParsedStatements.class.getName(), "invoke");
  }

  private static void wrapConverters(ClassLoader planner, CallStack callers)
      throws ReflectiveOperationException {
    Class<?> registry = planner.loadClass(OPERATIONS + "converters.SqlNodeConverters");
    Class<?> type = planner.loadClass(OPERATIONS + "converters.SqlNodeConverter");
    synchronized (registry) {
      Map<Object, Object> byKind = converters(registry, "SQLKIND_CONVERTERS");
      Object earlier = handlerOf(byKind.values().iterator().next());
      if (earlier instanceof ParsedStatements) {
        return;
      } else if (earlier == null) {
        MissedStatement.noteLoading(callers);
      }
      byKind.replaceAll((kind, converter) -> wrap(type, converter));
      Map<Class<?>, Object> byClass = converters(registry, "CLASS_CONVERTERS");
      byClass.replaceAll(
          (node, converter) ->
              WATCHED.contains(node.getSimpleName()) ? wrap(type, converter) : converter);
      Class<?> conversion = planner.loadClass(CONVERSION);
      // Flink 2.1 converts CREATE TABLE in a class of its own.
      Field tables = FieldUtils.getField(conversion, "createTableConverter", true);
      for (Class<?> owner :
          tables == null ? List.of(conversion) : List.of(conversion, tables.getType())) {
        for (Method method : owner.getDeclaredMethods()) {
          if (DIRECT_METHODS.contains(method.getName())) {
            method.setAccessible(true);
            byClass.putIfAbsent(
                method.getParameterTypes()[method.getParameterCount() - 1], wrap(type, method));
          }
        }
      }
    }
  }

  @SuppressWarnings("unchecked") // The keys and values are of the planner's hidden classes.
  private static <K> Map<K, Object> converters(Class<?> registry, String field)
      throws IllegalAccessException {
    return (Map<K, Object>) FieldUtils.readStaticField(registry, field, true);
  }

  /** Replaces another copy's wrapper, which frees that copy's class loader. */
  private static Object wrap(Class<?> type, Object converter) {
    Object flink = handlerOf(converter) instanceof Supplier<?> earlier ? earlier.get() : converter;
    return Proxy.newProxyInstance(
        type.getClassLoader(), new Class<?>[] {type}, new ParsedStatements(flink));
  }

  private static @Nullable Object handlerOf(Object converter) {
    return Proxy.isProxyClass(converter.getClass()) ? Proxy.getInvocationHandler(converter) : null;
  }

  @Override
  public Object get() {
    return flink;
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments)
      throws Throwable {
    try {
      if (!method.getName().equals("convertSqlNode")) {
        return method.invoke(flink, arguments);
      }
      Object statement = requireNonNull(arguments)[0];
      Object context = arguments[1];
      CatalogManager session = (CatalogManager) call(context, "getCatalogManager");
      MissedStatement.noteShown();
      // Flink 2.3 fails to list the parts of a REPLACE TABLE.
      boolean hasQuery = statement.getClass().getSimpleName().endsWith("TableAs");
      var text = new MisplacedHints(hasQuery ? call(statement, "getAsQuery") : statement, session);
      if (SqlNodes.is(statement, "PROCEDURE_CALL")) {
        showArgumentNames(statement, session);
      } else {
        text.refuse();
      }
      Object operation =
          flink instanceof Method direct
              ? convert(direct, statement, Reflection.read(context, "flinkPlanner"), session)
              : method.invoke(flink, arguments);
      Staging.requireFor(operation, (ReadableConfig) call(context, "getTableConfig"));
      TimeConstants.separateFromCasts(operation);
      if (operation instanceof ModifyOperation write
          && !(write instanceof DeleteFromFilterOperation)) {
        TimeConstants.checkViews(write, () -> text.tablesIn(text.statement()));
      }
      return operation;
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }

  /** Does what Flink would do if the statement had no converter. */
  private static Object convert(
      Method method, Object statement, Object planner, CatalogManager session)
      throws ReflectiveOperationException {
    Constructor<?> constructor =
        planner
            .getClass()
            .getClassLoader()
            .loadClass(CONVERSION)
            .getDeclaredConstructor(planner.getClass(), CatalogManager.class);
    constructor.setAccessible(true);
    Object conversion = constructor.newInstance(planner, session);
    try {
      return method.getParameterCount() == 1
          ? method.invoke(conversion, statement)
          : method.invoke(Reflection.read(conversion, "createTableConverter"), planner, statement);
    } catch (InvocationTargetException e) {
      if (NestedDeletes.isCrash(e.getTargetException())) {
        return NestedDeletes.asJob(statement, planner, session);
      }
      throw e;
    }
  }

  /**
   * Shows Thaw's procedures the argument names that a {@code CALL} was written with, and its
   * session. Flink drops the arguments that a procedure does not declare, so a misspelt one looks
   * like one that was left out. A procedure must refuse to run if it was shown no names.
   */
  private static void showArgumentNames(Object statement, CatalogManager session) {
    Object procedure;
    List<String> names = new ArrayList<>();
    try {
      Object call = operandsOf(statement).get(0);
      procedure =
          call(call(call(call, "getOperator"), "getContextResolveProcedure"), "getProcedure");
      for (Object operand : operandsOf(call)) {
        if (SqlNodes.is(operand, "ARGUMENT_ASSIGNMENT")) {
          names.add((String) call(operandsOf(operand).get(1), "getSimple"));
        }
      }
    } catch (UnsupportedFeatureException e) {
      // Thaw's procedures then refuse to run, and those of other catalogs are not disturbed.
      return;
    }
    if (procedure instanceof BiConsumer && procedure.getClass().getName().startsWith("dev.thaw.")) {
      @SuppressWarnings("unchecked") // It may be of another copy of Thaw.
      var check = (BiConsumer<List<String>, CatalogManager>) procedure;
      check.accept(names, session);
    }
  }
}
