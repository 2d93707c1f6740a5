package dev.thaw.flink.sql.internal.planner;

import static dev.thaw.flink.sql.internal.planner.Reflection.call;

import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.lang3.reflect.ConstructorUtils;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.UnresolvedIdentifier;
import org.apache.flink.table.operations.ModifyType;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.operations.SinkModifyOperation;

/**
 * Flink crashes as it offers a sink the condition of a DELETE that tests a field inside a struct.
 * Such a DELETE is planned as a job instead, like one whose condition the sink declines.
 */
final class NestedDeletes {
  private NestedDeletes() {}

  static boolean isCrash(Throwable failure) {
    return failure.getClass().getName().endsWith("scala.MatchError")
        && Stream.of(failure.getStackTrace())
            .anyMatch(frame -> frame.getClassName().endsWith(".DeletePushDownUtils"));
  }

  static Object asJob(Object delete, Object planner, CatalogManager session)
      throws ReflectiveOperationException {
    Object modify = Reflection.read(call(planner, "rel", delete), "rel");
    List<?> name = (List<?>) call(call(modify, "getTable"), "getQualifiedName");
    UnresolvedIdentifier table =
        UnresolvedIdentifier.of(name.stream().map(String.class::cast).toList());
    Supplier<String> text = delete::toString;
    Class<?> query =
        Reflection.type(
            planner.getClass().getClassLoader(),
            Planner.PACKAGE + "operations.PlannerQueryOperation");
    return new SinkModifyOperation(
        session.getTableOrError(session.qualifyIdentifier(table)),
        (QueryOperation) ConstructorUtils.invokeConstructor(query, modify, text),
        null,
        ModifyType.DELETE);
  }
}
