package dev.thaw.internal.write.merge;

import static dev.thaw.internal.base.option.TableProperty.AGGREGATE_FUNCTION;
import static dev.thaw.internal.base.option.TableProperty.DEFAULT_AGGREGATE_FUNCTION;
import static dev.thaw.internal.base.option.TableProperty.DELETED_KEYS_RETENTION;
import static dev.thaw.internal.base.option.TableProperty.IGNORE_DELETE;
import static dev.thaw.internal.base.option.TableProperty.IGNORE_RETRACT;
import static dev.thaw.internal.base.option.TableProperty.LIST_AGG_DELIMITER;
import static dev.thaw.internal.base.option.TableProperty.MERGE_ENGINE;
import static dev.thaw.internal.base.option.TableProperty.REMOVE_ON_DELETE;
import static dev.thaw.internal.base.option.TableProperty.REMOVE_ON_SEQUENCE_GROUP;
import static dev.thaw.internal.base.option.TableProperty.SEQUENCE_FIELD;
import static dev.thaw.internal.base.option.TableProperty.SEQUENCE_GROUP;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.base.option.Option;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How the merge properties name columns. */
public final class MergeProperties {
  static final String PREFIX = "fields.";
  static final List<Option<?>> PER_COLUMN =
      List.of(SEQUENCE_GROUP, AGGREGATE_FUNCTION, LIST_AGG_DELIMITER, IGNORE_RETRACT);

  private static final Pattern RELATED =
      Pattern.compile(
          "(?s)(sequence|rowkind|deduplicate|partial-update|aggregation|first-row)\\..*");

  private MergeProperties() {}

  /** Whether a property affects how changes are merged, or looks as if it were meant to. */
  public static boolean isRule(String key) {
    return key.startsWith(PREFIX) || isOfTable(key) || isUnknown(key);
  }

  /**
   * Whether it looks like a merge property that only Paimon has. Ignoring it would give other rows.
   */
  static boolean isUnknown(String key) {
    return key.startsWith(PREFIX)
        ? !isDeclared(key)
        : RELATED.matcher(key).matches() && !isOfTable(key) && !DELETED_KEYS_RETENTION.matches(key);
  }

  /**
   * For {@code fields.C.anything}, the valid keys of column C, among which to suggest a spelling.
   */
  public static List<String> keysLike(String key) {
    int start = key.indexOf('.') + 1;
    int end = key.lastIndexOf('.');
    return start >= end
        ? List.of()
        : PER_COLUMN.stream()
            .map(option -> forColumn(option, key.substring(start, end)).key())
            .toList();
  }

  private static boolean isOfTable(String key) {
    return Stream.of(
            MERGE_ENGINE, SEQUENCE_FIELD, IGNORE_DELETE, REMOVE_ON_DELETE, REMOVE_ON_SEQUENCE_GROUP)
        .anyMatch(option -> option.matches(key));
  }

  /** The part of a key that stands for the option's {@code *}; null if it is not that option's. */
  static @Nullable String columnsIn(String key, Option<?> option) {
    String suffix = option.key().substring(PREFIX.length() + 1);
    return key.startsWith(PREFIX)
            && key.endsWith(suffix)
            && key.length() > PREFIX.length() + suffix.length()
        ? key.substring(PREFIX.length(), key.length() - suffix.length())
        : null;
  }

  static <T> Option<T> forColumn(Option<T> option, String columns) {
    return option.withKey(option.key().replace("*", columns));
  }

  private static boolean isDeclared(String key) {
    return DEFAULT_AGGREGATE_FUNCTION.matches(key)
        || PER_COLUMN.stream().anyMatch(option -> columnsIn(key, option) != null);
  }

  /** Splits a list of columns, unless it is one column's name. */
  static List<String> names(Schema schema, String list) {
    return schema.struct().indexOf(list) >= 0
        ? List.of(list)
        : Stream.of(list.split(",", -1)).map(String::strip).toList();
  }

  /**
   * The properties after a change of schema. They follow a renamed column, and those of a dropped
   * one go. Refuses to drop a column that still orders others.
   */
  public static Map<String, String> following(
      Map<String, String> properties, Schema before, Schema after) {
    Map<String, String> followed = new LinkedHashMap<>();
    Renaming renaming = new Renaming(before, after);
    Set<String> emptiedGroups = new HashSet<>();
    properties.forEach(
        (key, value) -> {
          String sequence = columnsIn(key, SEQUENCE_GROUP);
          if (SEQUENCE_FIELD.matches(key)) {
            followed.put(key, renaming.all(value, key));
          } else if (sequence != null) {
            String members = renaming.remaining(value);
            if (members.isEmpty()) {
              emptiedGroups.addAll(names(before, sequence));
            } else {
              followed.put(forColumn(SEQUENCE_GROUP, renaming.all(sequence, key)).key(), members);
            }
          } else if (REMOVE_ON_SEQUENCE_GROUP.matches(key)) {
            followed.put(key, renaming.all(value, key));
          } else {
            renaming.key(key).ifPresent(renamed -> followed.put(renamed, value));
          }
        });
    String removing = properties.get(REMOVE_ON_SEQUENCE_GROUP.key());
    if (removing != null && names(before, removing).stream().anyMatch(emptiedGroups::contains)) {
      throw new InvalidInputException(
          "The last column of a sequence group cannot be dropped while '%s' names the group. Reset that property first."
              .formatted(REMOVE_ON_SEQUENCE_GROUP.key()));
    }
    return followed;
  }

  private record Renaming(Schema before, Schema after) {
    /** Empty for a dropped column. A name that was no column's stays. */
    Optional<String> name(String name) {
      int position = before.struct().indexOf(name);
      return position < 0
          ? Optional.of(name)
          : after.findField(before.struct().field(position).id()).map(Field::name);
    }

    Optional<String> key(String key) {
      for (Option<?> option : PER_COLUMN) {
        String column = columnsIn(key, option);
        if (column != null) {
          return name(column).map(name -> forColumn(option, name).key());
        }
      }
      return Optional.of(key);
    }

    String remaining(String list) {
      List<String> old = names(before, list);
      List<String> now = old.stream().flatMap(name -> name(name).stream()).toList();
      return now.equals(old) ? list : String.join(",", now);
    }

    String all(String list, String property) {
      for (String name : names(before, list)) {
        if (name(name).isEmpty()) {
          throw new InvalidInputException(
              "Column '%s' cannot be dropped, since '%s' orders changes by it. Reset that property first."
                  .formatted(name, property));
        }
      }
      return remaining(list);
    }
  }
}
