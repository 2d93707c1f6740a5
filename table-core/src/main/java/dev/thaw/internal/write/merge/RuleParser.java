package dev.thaw.internal.write.merge;

import static dev.thaw.internal.base.option.TableProperty.AGGREGATE_FUNCTION;
import static dev.thaw.internal.base.option.TableProperty.DEFAULT_AGGREGATE_FUNCTION;
import static dev.thaw.internal.base.option.TableProperty.IGNORE_DELETE;
import static dev.thaw.internal.base.option.TableProperty.IGNORE_RETRACT;
import static dev.thaw.internal.base.option.TableProperty.LIST_AGG_DELIMITER;
import static dev.thaw.internal.base.option.TableProperty.MERGE_ENGINE;
import static dev.thaw.internal.base.option.TableProperty.REMOVE_ON_DELETE;
import static dev.thaw.internal.base.option.TableProperty.REMOVE_ON_SEQUENCE_GROUP;
import static dev.thaw.internal.base.option.TableProperty.SEQUENCE_FIELD;
import static dev.thaw.internal.base.option.TableProperty.SEQUENCE_GROUP;
import static dev.thaw.internal.write.merge.MergeProperties.columnsIn;
import static dev.thaw.internal.write.merge.MergeProperties.forColumn;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.base.option.Option;
import dev.thaw.internal.snapshot.metadata.TableProperties;
import dev.thaw.internal.write.merge.DeclaredRules.Column;
import dev.thaw.internal.write.merge.DeclaredRules.Group;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the merge properties, and refuses those that have no effect or no exact result. */
final class RuleParser {
  private static final String NEEDS_KEY =
      "merges the changes of a key, but the table has no primary key. Give it one, or leave the"
          + " property out.";
  private static final String CONTRADICTS_IGNORE_DELETE =
      "contradicts 'ignore-delete'. Set only one of them.";

  private final Schema schema;
  private final TableProperties properties;
  private final boolean refusesUnknownColumns;
  private final Engine engine;
  private final List<Group> groups = new ArrayList<>();
  private final Set<Integer> sequenceIds = new HashSet<>();
  private final Set<Integer> orderedIds = new HashSet<>();

  RuleParser(Schema schema, TableProperties properties, boolean refusesUnknownColumns) {
    this.schema = schema;
    this.properties = properties;
    this.refusesUnknownColumns = refusesUnknownColumns;
    this.engine = Engine.of(properties);
  }

  DeclaredRules parse() {
    boolean ignoresDeletes = properties.get(IGNORE_DELETE);
    boolean removesOnDelete = properties.get(REMOVE_ON_DELETE);
    if (!schema.hasKey()) {
      require(engine == Engine.DEDUPLICATE, MERGE_ENGINE.key(), NEEDS_KEY);
      require(!properties.has(SEQUENCE_FIELD), SEQUENCE_FIELD.key(), NEEDS_KEY);
      require(!ignoresDeletes, IGNORE_DELETE.key(), NEEDS_KEY);
    } else if (engine.mergesColumns()) {
      require(
          schema.keyIds().stream().allMatch(id -> schema.pathTo(id).size() == 1),
          MERGE_ENGINE.key(),
          "cannot be '" + engine + "' while a key column is inside a struct. Use another key.");
    }
    readSequenceField();
    readSequenceGroups();
    properties.values().keySet().forEach(this::checkColumnProperty);
    if (removesOnDelete) {
      requireEngine(REMOVE_ON_DELETE.key(), Engine.PARTIAL_UPDATE);
      require(!ignoresDeletes, REMOVE_ON_DELETE.key(), CONTRADICTS_IGNORE_DELETE);
      require(
          groups.isEmpty(),
          REMOVE_ON_DELETE.key(),
          "would let a late delete remove a newer row. With sequence groups, use '"
              + REMOVE_ON_SEQUENCE_GROUP.key()
              + "'.");
    }
    Map<Integer, Column> columns = new HashMap<>();
    for (Field field : schema.columns()) {
      if (engine.mergesColumns() && isValue(field)) {
        columns.put(field.id(), column(field));
      }
    }
    DeclaredRules rules =
        new DeclaredRules(engine, ignoresDeletes, removesOnDelete, groups, columns);
    // In a table that does not merge, such a key may be another program's.
    if (!rules.keepsLastChange()) {
      for (String key : properties.values().keySet()) {
        require(
            !MergeProperties.isUnknown(key),
            key,
            "is not a merge property that Thaw knows. Correct it or leave it out. A column can have"
                + " "
                + String.join(", ", Option.namesOf(MergeProperties.PER_COLUMN))
                + ".");
      }
    }
    return rules;
  }

  private void readSequenceField() {
    String key = SEQUENCE_FIELD.key();
    String list = properties.get(key);
    if (list == null) {
      return;
    }
    require(
        engine != Engine.FIRST_ROW,
        key,
        "has no effect with 'first-row', which keeps the row that arrives first. Leave it out.");
    require(
        engine != Engine.PARTIAL_UPDATE,
        key,
        "cannot order a 'partial-update' table, since a row does not tell how old each of its"
            + " values is. Name the columns that it orders instead: '"
            + forColumn(SEQUENCE_GROUP, list).key()
            + "'='COLUMN,…'.");
    List<Integer> sequence = sequence(key, list);
    if (!sequence.isEmpty()) {
      schema.columns().stream().filter(this::isValue).forEach(field -> orderedIds.add(field.id()));
      groups.add(new Group(sequence, orderedIds, false));
    }
  }

  private void readSequenceGroups() {
    Set<Integer> removing = new HashSet<>();
    String removingKey = REMOVE_ON_SEQUENCE_GROUP.key();
    if (properties.has(REMOVE_ON_SEQUENCE_GROUP)) {
      requireEngine(removingKey, Engine.PARTIAL_UPDATE);
      require(!properties.get(IGNORE_DELETE), removingKey, CONTRADICTS_IGNORE_DELETE);
      fields(removingKey, properties.get(REMOVE_ON_SEQUENCE_GROUP))
          .forEach(field -> removing.add(field.id()));
    }
    for (String key : new TreeSet<>(properties.values().keySet())) {
      String list = columnsIn(key, SEQUENCE_GROUP);
      if (list == null) {
        continue;
      }
      requireEngine(key, Engine.PARTIAL_UPDATE);
      List<Integer> sequence = sequence(key, list);
      Set<Integer> members = new HashSet<>();
      for (Field field : fields(key, properties.get(SEQUENCE_GROUP.withKey(key)))) {
        // Paimon lets a group list its own sequence.
        if (!sequence.isEmpty() && !sequence.contains(field.id())) {
          claim(key, field, orderedIds);
          members.add(field.id());
        }
      }
      if (!sequence.isEmpty()) {
        groups.add(new Group(sequence, members, sequence.stream().anyMatch(removing::contains)));
      }
    }
    for (int id : removing) {
      require(
          sequenceIds.contains(id),
          removingKey,
          "names column '" + schema.nameOf(id) + "', which orders no group. Name one that does.");
    }
  }

  /** Empty if the schema lacks one of the columns. */
  private List<Integer> sequence(String key, String list) {
    List<Field> fields = fields(key, list);
    if (fields.size() < MergeProperties.names(schema, list).size()) {
      return List.of();
    }
    for (Field field : fields) {
      require(
          ValueOrder.exists(field.type()),
          key,
          "cannot order by column '%s' of type %s. Choose a number, time or string."
              .formatted(field.name(), field.type()));
      claim(key, field, sequenceIds);
    }
    return fields.stream().map(Field::id).toList();
  }

  private void claim(String key, Field field, Set<Integer> role) {
    require(
        !schema.keyIds().contains(field.id()),
        key,
        "names column '" + field.name() + "' of the primary key. Leave it out.");
    require(
        !sequenceIds.contains(field.id()) && !orderedIds.contains(field.id()),
        key,
        "names column '"
            + field.name()
            + "', which is in a sequence or group already. Name each column once.");
    role.add(field.id());
  }

  private void checkColumnProperty(String key) {
    if (!key.startsWith(MergeProperties.PREFIX) || columnsIn(key, SEQUENCE_GROUP) != null) {
      return;
    } else if (DEFAULT_AGGREGATE_FUNCTION.matches(key)) {
      requireEngine(key, Engine.AGGREGATION);
      return;
    }
    for (Option<?> option : MergeProperties.PER_COLUMN) {
      String name = columnsIn(key, option);
      if (name == null) {
        continue;
      }
      requireEngine(key, engine.mergesColumns() ? engine : Engine.AGGREGATION);
      Field field = field(key, name);
      if (field != null) {
        require(
            isValue(field),
            key,
            "has no effect on a column of the primary key or of a sequence. Leave it out.");
        require(
            engine == Engine.AGGREGATION || orderedIds.contains(field.id()),
            key,
            "needs its column in a sequence group. Add it to one, or set 'merge-engine' to"
                + " 'aggregation', where columns without a function are partially updated.");
      }
    }
  }

  private Column column(Field field) {
    boolean ordered = orderedIds.contains(field.id());
    Option<String> own = forColumn(AGGREGATE_FUNCTION, field.name());
    Option<String> option = properties.has(own) ? own : DEFAULT_AGGREGATE_FUNCTION;
    Aggregate function =
        ordered && engine == Engine.PARTIAL_UPDATE && !properties.has(own)
            ? Aggregate.LAST_VALUE
            : Aggregate.named(properties.get(option));
    require(
        function.takes(field.type()),
        option.key(),
        "is '%s', which does not take column '%s' of type %s. Give the column another function."
            .formatted(function, field.name(), field.type()));
    if (ordered && function != Aggregate.LAST_VALUE && !function.ignoresOrder()) {
      throw new InvalidInputException(
          ("Column '%s' is ordered by a sequence, but its function '%s' cannot put a late change in"
                  + " its place. Set '%s'%s to 'last_value', 'sum', 'min', 'max', 'bool_and' or"
                  + " 'bool_or'.")
              .formatted(
                  field.name(),
                  function,
                  own.key(),
                  engine == Engine.AGGREGATION
                      ? " or '" + DEFAULT_AGGREGATE_FUNCTION.key() + "'"
                      : ""));
    }
    Option<String> delimiter = forColumn(LIST_AGG_DELIMITER, field.name());
    require(
        function == Aggregate.LISTAGG || !properties.has(delimiter),
        delimiter.key(),
        "has no effect without the function 'listagg'. Leave it out.");
    return new Column(
        function,
        properties.get(delimiter),
        properties.get(forColumn(IGNORE_RETRACT, field.name())));
  }

  private boolean isValue(Field field) {
    return !schema.keyIds().contains(field.id()) && !sequenceIds.contains(field.id());
  }

  private List<Field> fields(String key, String list) {
    return MergeProperties.names(schema, list).stream()
        .flatMap(name -> Stream.ofNullable(field(key, name)))
        .toList();
  }

  private @Nullable Field field(String key, String name) {
    int position = schema.struct().indexOf(name);
    require(
        position >= 0 || !refusesUnknownColumns,
        key,
        "names '%s', which is not a top-level column. The columns are: %s."
            .formatted(name, String.join(", ", schema.struct().names())));
    return position < 0 ? null : schema.struct().field(position);
  }

  private void requireEngine(String key, Engine needed) {
    require(
        engine == needed,
        key,
        "has no effect while 'merge-engine' is '%s'. Set that to '%s', or leave the property out."
            .formatted(engine, needed));
  }

  private static void require(boolean holds, String key, String otherwise) {
    if (!holds) {
      throw new InvalidInputException("Property '" + key + "' " + otherwise);
    }
  }
}
