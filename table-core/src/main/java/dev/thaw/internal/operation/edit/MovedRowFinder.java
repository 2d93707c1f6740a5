package dev.thaw.internal.operation.edit;

import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.encoding.KeyMap;
import dev.thaw.internal.data.encoding.RowCodec;
import dev.thaw.internal.read.deletes.BranchFiles;
import dev.thaw.internal.read.deletes.FileRows;
import dev.thaw.internal.read.diff.RowText;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.metadata.MetadataColumns;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import it.unimi.dsi.fastutil.ints.Int2LongOpenHashMap;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.roaringbitmap.RoaringBitmap;

/** Finds rows by value in the files that they may have moved to. Equal rows are interchangeable. */
final class MovedRowFinder {
  private final TableFiles files;
  private final Schema schema;
  private final StructType columns;
  private final List<FileRows> candidates;
  private final List<FileRows> unchosen;
  private final long memoryBytes;
  private final Map<String, FileRows> found = new LinkedHashMap<>();
  private final ByteBuilder bytes = new ByteBuilder();
  private KeyMap wanted = new KeyMap();
  private long missing;

  /**
   * The {@code unchosen} rows have moved too and must stay, so one equal candidate is reserved for
   * each.
   */
  MovedRowFinder(
      BranchFiles head, List<FileRows> candidates, List<FileRows> unchosen, long memoryBytes) {
    this.unchosen = unchosen;
    this.files = head.files().files();
    this.schema = head.metadata().schema();
    // An updated row inherits the id of the one that it replaces, so row ids must match too.
    this.columns =
        head.metadata().formatVersion() < 3
            ? schema.struct()
            : MetadataColumns.withLineage(schema.struct());
    this.candidates = candidates;
    this.memoryBytes = memoryBytes;
  }

  /** Returns one candidate for each row, or fails with a description of a row that has none. */
  List<FileRows> find(List<FileRows> moved, Function<String, RuntimeException> failure) {
    List<FileRows> pass = new ArrayList<>();
    for (FileRows rows : moved) {
      pass.add(rows);
      forEachRow(
          rows,
          (batch, row, position) -> {
            int entry = wanted.add(bytes, 0);
            wanted.setValue(entry, wanted.value(entry) + 1);
            missing++;
            if (wanted.retainedBytes() > memoryBytes) {
              search(pass, failure);
              pass.subList(0, pass.size() - 1).clear();
            }
          });
    }
    search(pass, failure);
    return List.copyOf(found.values());
  }

  private void search(List<FileRows> sought, Function<String, RuntimeException> failure) {
    Int2LongOpenHashMap reserved = countReserved();
    for (int i = 0; i < candidates.size() && missing > 0; i++) {
      FileRows candidate = candidates.get(i);
      forEachRow(
          candidate,
          (batch, row, position) -> {
            int entry = wanted.find(bytes);
            if (entry >= 0 && reserved.get(entry) > 0) {
              reserved.addTo(entry, -1);
            } else if (entry >= 0
                && wanted.value(entry) > 0
                && foundIn(candidate).checkedAdd(position)) {
              wanted.setValue(entry, wanted.value(entry) - 1);
              missing--;
            }
          });
    }
    for (int i = 0; missing > 0; i++) {
      forEachRow(
          sought.get(i),
          (batch, row, position) -> {
            int entry = wanted.find(bytes);
            if (entry >= 0 && wanted.value(entry) > 0) {
              throw failure.apply(RowText.of(schema, columns, batch, row));
            }
          });
    }
    wanted = new KeyMap();
  }

  /** For each wanted row, how many unchosen ones equal it. */
  private Int2LongOpenHashMap countReserved() {
    Int2LongOpenHashMap reserved = new Int2LongOpenHashMap();
    for (FileRows rows : unchosen) {
      forEachRow(
          rows,
          (batch, row, position) -> {
            int entry = wanted.find(bytes);
            if (entry >= 0) {
              reserved.addTo(entry, 1);
            }
          });
    }
    return reserved;
  }

  private RoaringBitmap foundIn(FileRows candidate) {
    return found
        .computeIfAbsent(
            candidate.file().location(),
            location -> new FileRows(candidate.entry(), new RoaringBitmap()))
        .rows();
  }

  private void forEachRow(FileRows rows, FileRows.Visitor visitor) {
    rows.forEach(
        files,
        columns,
        (batch, row, position) -> {
          bytes.truncate(0);
          RowCodec.encode(batch, row, bytes);
          visitor.visit(batch, row, position);
        });
  }
}
