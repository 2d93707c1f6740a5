package dev.thaw.flink.sql.internal.procedure;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.sql.internal.option.Spelling;
import dev.thaw.flink.sql.internal.planner.ArgumentNames;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.procedures.Procedure;

/** A procedure that refuses an argument name it does not have. See {@link ArgumentNames}. */
public interface CheckedProcedure extends Procedure, BiConsumer<List<String>, CatalogManager> {
  Tables tables();

  default List<ArgumentHint> parameters() {
    return Stream.of(getClass().getMethods())
        .flatMap(method -> Stream.of(method.getAnnotationsByType(ProcedureHint.class)))
        .flatMap(hint -> Stream.of(hint.arguments()))
        .toList();
  }

  /** Checks the names that the call was written with. */
  @Override
  default void accept(List<String> given, CatalogManager session) {
    List<String> known = parameters().stream().map(ArgumentHint::name).toList();
    for (String name : given) {
      if (!known.contains(name)) {
        throw new InvalidInputException(
            "The procedure has no argument '"
                + name
                + "'."
                + Spelling.likely(name, known)
                    .map(meant -> " Did you mean " + meant + "?")
                    .orElse("")
                + " It takes "
                + String.join(", ", known)
                + ".");
      }
    }
    tables().allow(session);
  }
}
