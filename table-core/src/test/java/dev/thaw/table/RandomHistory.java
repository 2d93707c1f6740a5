package dev.thaw.table;

import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import dev.thaw.testing.ForeignTable;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.util.ContentFileUtil;

/** Has Apache Iceberg's library write a seeded random history. Values are few, so they collide. */
final class RandomHistory {
  private final Random random;
  private final ForeignTable foreign;
  private final org.apache.iceberg.Table table;
  private final RandomEvolution evolution;
  private final IcebergScans scans;
  private final boolean keepsKey;
  private final List<String> steps = new ArrayList<>();
  private String branch = "main";

  RandomHistory(Path folder, int seed) {
    random = new Random(seed * 7919L);
    Schema.Builder schema =
        Schema.builder()
            .required("id", Types.INT)
            .optional("part", Types.STRING)
            .optional("n", Types.INT)
            .optional("f", Types.FLOAT)
            .optional("d", Types.decimal(9, 2));
    boolean keyed = seed % 4 != 0;
    keepsKey = keyed && seed % 4 != 1;
    foreign =
        ForeignTable.create(
            folder,
            (keyed ? schema.primaryKey("id") : schema).build(),
            "",
            "format-version",
            Integer.toString(1 + seed % 3),
            "commit.manifest.min-count-to-merge",
            "4");
    table = foreign.iceberg();
    evolution = new RandomEvolution(foreign, random);
    scans = new IcebergScans(table);
    if (random.nextBoolean()) {
      table.updateSpec().addField("part").commit();
    }
    append();
  }

  ForeignTable foreign() {
    return foreign;
  }

  List<String> steps() {
    return steps;
  }

  void step() {
    foreign.writing(random.nextInt(3) == 0 ? FileFormat.AVRO : FileFormat.PARQUET);
    branch = table.refs().containsKey("side") && random.nextInt(4) == 0 ? "side" : "main";
    boolean mergeOnRead = foreign.formatVersion() > 1;
    steps.add(
        branch
            + " "
            + switch (random.nextInt(20)) {
              case 0, 1, 2 -> append();
              case 3, 4 -> copyOnWrite();
              case 5, 6, 7 -> mergeOnRead ? deletePositions() : append();
              case 8, 9, 10 -> mergeOnRead ? deleteByEquality() : copyOnWrite();
              case 11 -> overwrite();
              case 12, 13 -> compact();
              case 14 -> evolution.rewriteOrUpgrade();
              case 15 -> evolution.moveRefs();
              case 16 -> random.nextBoolean() ? evolution.expire() : evolution.moveRefs();
              case 17, 18 -> evolution.changeSchema();
              default -> evolution.changeSpec();
            });
  }

  private String append() {
    var append = random.nextBoolean() ? table.newAppend() : table.newFastAppend();
    foreign.dataFiles(newRows(liveRows(tasks()))).forEach(append::appendFile);
    return commit(append, "append");
  }

  private String copyOnWrite() {
    List<FileScanTask> chosen = some(tasks());
    List<Row> rows = new ArrayList<>();
    for (Row row : liveRows(chosen)) {
      switch (random.nextInt(4)) {
        case 0 -> rows.add(row((Number) row.get(0)));
        case 1, 2 -> rows.add(row);
        default -> {}
      }
    }
    return replace(chosen, rows, "copy-on-write");
  }

  private String overwrite() {
    if (!keepsKey
        && random.nextBoolean()
        && table.spec().specId() == 0
        && table.specs().size() == 1) {
      var replace = table.newReplacePartitions();
      foreign.dataFiles(newRows(List.of())).forEach(replace::addFile);
      return commit(replace, "replace partitions");
    } else if (random.nextBoolean()) {
      var delete = table.newDelete();
      some(tasks()).forEach(task -> delete.deleteFile(task.file()));
      return commit(delete, "delete files");
    }
    var overwrite = table.newOverwrite().overwriteByRowFilter(Expressions.alwaysTrue());
    foreign.dataFiles(newRows(List.of())).forEach(overwrite::addFile);
    return commit(overwrite, "overwrite");
  }

  private String compact() {
    List<FileScanTask> chosen = some(tasks());
    List<Row> rows = new ArrayList<>(liveRows(chosen));
    Collections.shuffle(rows, random);
    if (chosen.isEmpty() || random.nextInt(3) == 0) {
      return replace(chosen, rows, "compaction as overwrite");
    }
    var rewrite = table.newRewrite().validateFromSnapshot(head().snapshotId());
    boolean keepsSequence = foreign.formatVersion() > 1 && random.nextBoolean();
    if (keepsSequence) {
      rewrite.dataSequenceNumber(head().sequenceNumber());
    }
    chosen.forEach(task -> rewrite.deleteFile(task.file()));
    foreign.dataFiles(rows).forEach(rewrite::addFile);
    return commit(rewrite, "compaction " + keepsSequence);
  }

  private String replace(List<FileScanTask> chosen, List<Row> rows, String name) {
    var overwrite = table.newOverwrite();
    chosen.forEach(task -> overwrite.deleteFile(task.file()));
    foreign.dataFiles(rows).forEach(overwrite::addFile);
    return commit(overwrite, name);
  }

  private String deletePositions() {
    RowDelta delta = table.newRowDelta().validateFromSnapshot(head().snapshotId());
    boolean vectors = foreign.formatVersion() >= 3;
    Map<Object, Map<DataFile, Set<Long>>> groups = new LinkedHashMap<>();
    List<Row> updated = new ArrayList<>();
    for (FileScanTask task : some(tasks())) {
      DataFile file = task.file();
      Set<Long> positions = new TreeSet<>(Set.of(random.nextLong(file.recordCount())));
      scans
          .liveRows(task)
          .forEach(
              (position, row) -> {
                if (random.nextInt(4) == 0) {
                  positions.add(position);
                  updated.add(random.nextBoolean() ? row : row((Number) row.get(0)));
                }
              });
      if (vectors) {
        positions.addAll(scans.deletedPositions(task));
        task.deletes().stream().filter(ContentFileUtil::isFileScoped).forEach(delta::removeDeletes);
      }
      groups
          .computeIfAbsent(
              vectors ? "all" : file.specId() + " " + file.partition(),
              key -> new LinkedHashMap<>())
          .put(file, positions);
    }
    for (Map<DataFile, Set<Long>> group : groups.values()) {
      (vectors ? foreign.vectors(group) : List.of(foreign.positionDeletes(group)))
          .forEach(delta::addDeletes);
    }
    foreign.dataFiles(some(updated)).forEach(delta::addRows);
    return commit(delta, vectors ? "vectors" : "position deletes");
  }

  private String deleteByEquality() {
    boolean upsert = random.nextBoolean();
    List<String> names = upsert ? List.of("id") : some(foreign.columns().names());
    List<Row> rows = new ArrayList<>(newRows(List.of()));
    if (!upsert) {
      liveRows(tasks()).stream().filter(row -> random.nextInt(5) == 0).forEach(rows::add);
      rows.subList(0, random.nextInt(rows.size())).clear();
    }
    boolean global = (upsert && keepsKey) || random.nextBoolean();
    PartitionSpec spec = global ? table.specs().get(0) : table.spec();
    RowDelta delta = table.newRowDelta();
    foreign.equalityDeletes(spec, names, random.nextInt(3) == 0, rows).forEach(delta::addDeletes);
    if (upsert) {
      foreign.dataFiles(some(rows)).forEach(delta::addRows);
    }
    return commit(delta, "equality deletes on " + names + " in spec " + spec.specId());
  }

  private String commit(SnapshotUpdate<?> update, String name) {
    update.toBranch(branch);
    update.commit();
    return name + " " + head().snapshotId();
  }

  private Snapshot head() {
    return table.snapshot(branch);
  }

  /** In an order that does not depend on random file names. */
  private List<FileScanTask> tasks() {
    return head() == null
        ? List.of()
        : scans.tasks(head().snapshotId()).stream()
            .sorted(
                Comparator.comparing((FileScanTask task) -> task.file().fileSequenceNumber())
                    .thenComparing(task -> task.file().partition().toString())
                    .thenComparing(task -> task.file().recordCount()))
            .toList();
  }

  private List<Row> liveRows(List<FileScanTask> tasks) {
    return tasks.stream().flatMap(task -> scans.liveRows(task).values().stream()).toList();
  }

  private List<Row> newRows(List<Row> live) {
    Set<Integer> taken = new HashSet<>();
    live.forEach(row -> taken.add(((Number) row.get(0)).intValue()));
    List<Row> rows = new ArrayList<>();
    for (int left = 1 + random.nextInt(10); left > 0; left--) {
      int id = random.nextInt(keepsKey ? 30 : 8);
      while (keepsKey && !taken.add(id)) {
        id++;
      }
      rows.addAll(Collections.nCopies(keepsKey ? 1 : 1 + random.nextInt(2), row(id)));
    }
    return rows;
  }

  private Row row(Number id) {
    Object[] values =
        foreign.columns().fields().stream()
            .map(field -> random.nextInt(4) == 0 ? null : value(field.type(), random.nextInt(3)))
            .toArray();
    values[0] = value(foreign.columns().field(0).type(), id.intValue());
    return Row.of(values);
  }

  static Object value(Type type, int n) {
    return switch (type.kind()) {
      case INT -> (Object) n;
      case LONG -> (Object) (long) n;
      case FLOAT -> (Object) (n == 2 ? Float.NaN : n - 0.5f);
      case DOUBLE -> (Object) (n == 2 ? Double.NaN : n - 0.5);
      case DECIMAL -> BigDecimal.valueOf(200L * n - 200, 2);
      default -> "s" + n;
    };
  }

  /** At least one, unless there are none. */
  private <T> List<T> some(List<T> all) {
    int sure = random.nextInt(Math.max(1, all.size()));
    return IntStream.range(0, all.size())
        .filter(i -> i == sure || random.nextInt(3) == 0)
        .mapToObj(all::get)
        .toList();
  }
}
