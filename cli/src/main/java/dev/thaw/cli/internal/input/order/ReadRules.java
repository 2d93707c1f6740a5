package dev.thaw.cli.internal.input.order;

import dev.thaw.internal.base.option.Option;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The checks that a table's files must pass before any is read.
 *
 * @param checksRows whether to validate every row first, because a failure could leave some
 *     committed
 * @param key null if the result does not depend on the order of the files. Otherwise, the columns
 *     by which a later row replaces an earlier one, or empty if those are unknown
 * @param losesOrder whether the rows of a key may overtake each other, so that any of them may win
 * @param oldValues the columns that the old row of a delete or an update must hold
 * @param declaredOrder the order that the user has declared, or null
 */
public record ReadRules(
    boolean checksRows,
    @Nullable List<String> key,
    boolean losesOrder,
    List<String> oldValues,
    @Nullable DeclaredOrder declaredOrder)
    implements Serializable {
  public static final Option<DeclaredOrder> ORDER_OPTION =
      Option.choice("source.file-order", "name", "modification-time")
          .map(
              order -> order.equals("name") ? DeclaredOrder.NAME : DeclaredOrder.MODIFICATION_TIME);

  /** The values of {@link #ORDER_OPTION}. */
  public enum DeclaredOrder {
    NAME,
    MODIFICATION_TIME
  }
}
