package dev.thaw.flink.sql.internal.planner;

import static dev.thaw.flink.sql.internal.planner.Members.call;
import static dev.thaw.flink.sql.internal.planner.SqlNodes.operandsOf;

import dev.thaw.error.UnsupportedFeatureException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.flink.table.catalog.CatalogManager;

/**
 * Shows Thaw's procedures the argument names that a {@code CALL} was written with, and its session.
 *
 * <p>Flink picks out the arguments that a procedure declares and drops the others. Neither the
 * catalog nor the procedure is told, so a misspelt argument looks like one that was left out. A
 * procedure takes the names as a {@code BiConsumer}, and must refuse to run if it got none.
 */
public final class ArgumentNames {
  private ArgumentNames() {}

  static void passOn(Object statement, CatalogManager session) {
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
