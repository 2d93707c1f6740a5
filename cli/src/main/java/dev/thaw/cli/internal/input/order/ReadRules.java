package dev.thaw.cli.internal.input.order;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What must hold of a table's files before any is read.
 *
 * @param checksRows whether every row must be known to fit, since a part could be committed
 * @param key null if the result does not depend on the order of the files. Otherwise, the columns
 *     by which a later row replaces an earlier one, or empty if those are not known
 * @param oldValues the columns that the old row of a delete or an update must hold
 * @param declaredOrder an order that the user vouches for, or null
 */
public record ReadRules(
    boolean checksRows,
    @Nullable List<String> key,
    List<String> oldValues,
    @Nullable DeclaredOrder declaredOrder)
    implements Serializable {
  public static final String ORDER_OPTION = "source.file-order";

  /** The values of {@link #ORDER_OPTION}. */
  public enum DeclaredOrder {
    NAME,
    MODIFICATION_TIME
  }
}
