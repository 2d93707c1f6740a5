package dev.thaw.flink.sql.internal.procedure;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.common.internal.Spelling;
import dev.thaw.flink.sql.internal.planner.ParsedStatements;
import java.lang.reflect.Parameter;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.procedures.Procedure;
import org.apache.flink.table.types.utils.TypeConversions;

/**
 * The interface of all of Thaw's procedures. It refuses unknown argument names, which Flink would
 * drop silently. {@link ParsedStatements} passes them in through a JDK interface, since it may come
 * from another class loader.
 */
public interface CheckedProcedure extends Procedure, BiConsumer<List<String>, CatalogManager> {
  /** A procedure's argument, with its type in SQL's spelling. */
  record Argument(String name, String type, boolean isOptional) {
    private static Argument of(Parameter parameter) {
      ArgumentHint hint = parameter.getAnnotation(ArgumentHint.class);
      String type =
          hint.type().value().isEmpty()
              ? TypeConversions.fromClassToDataType(parameter.getType()).orElseThrow().toString()
              : hint.type().value();
      return new Argument(hint.name(), type, hint.isOptional());
    }
  }

  ProcedureTables tables();

  /** The arguments that the {@code call} method declares, in order. */
  default List<Argument> arguments() {
    return Stream.of(getClass().getMethods())
        .flatMap(method -> Stream.of(method.getParameters()))
        .filter(parameter -> parameter.isAnnotationPresent(ArgumentHint.class))
        .map(Argument::of)
        .toList();
  }

  /** Checks the argument names in the text of the CALL. */
  @Override
  default void accept(List<String> given, CatalogManager session) {
    List<String> known = arguments().stream().map(Argument::name).toList();
    for (String name : given) {
      if (!known.contains(name)) {
        String hint =
            Spelling.likely(name, known).map(meant -> " Did you mean " + meant + "?").orElse("");
        throw new InvalidInputException(
            String.format(
                "The procedure has no argument '%s'.%s It takes %s.",
                name, hint, String.join(", ", known)));
      }
    }
    tables().bindSession(session);
  }
}
