package dev.thaw.flink.sql.internal.source;

import dev.thaw.error.InvalidInputException;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.flink.source.internal.setup.ReadSettings;
import dev.thaw.flink.sql.internal.table.Declaration;
import dev.thaw.flink.sql.internal.table.Target;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Type;
import java.time.ZoneId;
import org.apache.flink.table.catalog.ResolvedSchema;

/**
 * Decides which schema a read of a past snapshot uses for its declared columns. If they all fit the
 * snapshot's schema, it uses that. Otherwise they are the current columns, as with an OPTIONS hint,
 * and are read by field id. That is refused if a name or the key meant something else in the
 * snapshot.
 */
public final class PastColumns {
  private PastColumns() {}

  /** The target with the schema in which the declared names are to be looked up. */
  public static Target resolve(Target target, ResolvedSchema declared, ZoneId zone) {
    if (!ReadSettings.travelsInTime(target.readOptions())) {
      return target;
    }
    Schema past =
        ReadSettings.of(target.readOptions())
            .schemaIn(TableAccess.handle(target.loader().load()), zone);
    // The planner would rely on a key that the snapshot did not have yet.
    boolean keyIsNew =
        declared.getPrimaryKey().isPresent() && target.schema().hasKey() && !past.hasKey();
    if (!keyIsNew && fits(declared, past)) {
      return new Target(
          target.loader(),
          past,
          target.readOptions(),
          target.writeOptions(),
          target.mergeProperties(),
          target.missing());
    }
    Declaration declaration = Declaration.checked(declared, target.schema());
    checkUnambiguous(
        "", Query.columnsOf(target.schema(), declaration.columns().getFieldNames()), past.struct());
    if (!declaration.key().isEmpty() && !past.keyIds().equals(target.schema().keyIds())) {
      throw refusal("the primary key was different");
    }
    return target;
  }

  private static boolean fits(ResolvedSchema declared, Schema past) {
    try {
      ReadPlan.checkTypes(past, Declaration.checked(declared, past).columns());
      return true;
    } catch (InvalidInputException | UnsupportedFeatureException e) {
      return false;
    }
  }

  private static void checkUnambiguous(String prefix, Type today, Type past) {
    for (Field field : today.fields()) {
      for (Field old : past.fields()) {
        if (old.id() == field.id()) {
          checkUnambiguous(prefix + field.name() + ".", field.type(), old.type());
        } else if (old.name().equals(field.name())) {
          throw refusal("'" + prefix + field.name() + "' named another column");
        }
      }
    }
  }

  private static InvalidInputException refusal(String difference) {
    return new InvalidInputException(
        "The query has today's columns, but in the snapshot that it reads "
            + difference
            + ". Choose the snapshot in the table's name, as in `t$snapshot_id_123` or `t$tag_x`,"
            + " or with FOR SYSTEM_TIME AS OF: those bring its own columns. With"
            + " 'connector'='thaw', declare them.");
  }
}
