package dev.thaw.flink.sql.internal.planner;

import dev.thaw.error.UnsupportedFeatureException;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.jspecify.annotations.Nullable;

/**
 * Flink's planner forgets the time of {@code FOR SYSTEM_TIME AS OF} where an alias follows, and for
 * a temporary table, and reads the current rows. Only the callers on the stack tell. In a join they
 * are also those of a temporal join, so for a table that could serve one, it counts whether the
 * statement asked for a time.
 */
public final class DroppedTime {
  private static final String CONVERTER = ".SqlToRelConverter";
  private static final String VALIDATOR = ".SqlValidatorImpl";
  private static final String SCAN = "toRel convertIdentifier ";
  private static final String ALIASED = SCAN + "(convertFrom )+convertTemporalTable ";
  private static final Pattern JOINED = Pattern.compile(ALIASED + "(convertFrom )+convertJoin ");
  private static final Pattern TIMED =
      Pattern.compile(SCAN + "(convertFrom )*convertTemporalTable ");

  /** The tables for which the statement that a thread is planning has asked at a time. */
  private static final class Asked {
    final Set<ObjectIdentifier> tables = new HashSet<>();
    boolean converted;
  }

  private static final ThreadLocal<@Nullable Asked> ASKED = new ThreadLocal<>();

  private DroppedTime() {}

  /** Notes a look-up of any table. A validation after a conversion is of the next statement. */
  public static void lookedUp() {
    Asked asked = ASKED.get();
    if (asked != null
        && asked.converted
        && !callers(VALIDATOR).isEmpty()
        && callers(CONVERTER).isEmpty()) {
      ASKED.remove();
    }
  }

  public static void lookedUpAtATime(ObjectIdentifier table) {
    lookedUp();
    Asked asked = Objects.requireNonNullElseGet(ASKED.get(), Asked::new);
    asked.tables.add(table);
    ASKED.set(asked);
  }

  /** Called for each scan. One that has kept its time comes through a {@link TimeTravelView}. */
  public static void refuse(DynamicTableFactory.Context context) {
    ObjectIdentifier table = context.getObjectIdentifier();
    ResolvedSchema schema = context.getCatalogTable().getResolvedSchema();
    boolean isVersioned =
        schema.getPrimaryKey().isPresent() && !schema.getWatermarkSpecs().isEmpty();
    String callers = callers(CONVERTER);
    Asked asked = ASKED.get();
    // A view may be converted in the middle of its statement's validation.
    if (asked != null && callers(VALIDATOR).isEmpty()) {
      asked.converted = true;
    }
    boolean dropped =
        (isVersioned && JOINED.matcher(callers).lookingAt())
            ? asked != null && asked.tables.contains(table)
            : TIMED.matcher(callers).lookingAt();
    if (dropped) {
      throw new UnsupportedFeatureException(
              "Flink drops the time of FOR SYSTEM_TIME AS OF where an alias follows it, and on a"
                  + " temporary table, and would read the current rows. Put the alias after a"
                  + " subquery, as in (SELECT * FROM t FOR SYSTEM_TIME AS OF TIMESTAMP '...') AS a,"
                  + " or give the time as the option 'as-of-timestamp'. A temporal join needs an"
                  + " event time, and this table with a primary key and a watermark.")
          .inTable(table.toObjectPath());
    }
  }

  /** The methods of one of the planner's classes that are under way, innermost first. */
  private static String callers(String className) {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames
                    .filter(frame -> frame.getClassName().endsWith(className))
                    .map(frame -> frame.getMethodName() + " ")
                    .collect(Collectors.joining()));
  }
}
