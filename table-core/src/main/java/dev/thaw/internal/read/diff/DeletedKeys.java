package dev.thaw.internal.read.diff;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.encoding.KeyCodec;
import dev.thaw.internal.data.encoding.KeyHash;
import dev.thaw.internal.data.encoding.SliceRange;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.internal.read.deletes.FileRows;
import dev.thaw.internal.read.deletes.UnreplacedKeys;
import dev.thaw.internal.snapshot.files.Projections;
import dev.thaw.row.ChangeKind;
import dev.thaw.schema.Field;
import dev.thaw.schema.StructType;
import java.util.Iterator;
import java.util.List;

/**
 * The {@code -D} of an upsert with nothing but their keys. They come from its equality deletes, so
 * no older file is read, and a key may have had no row.
 */
final class DeletedKeys {
  private final DiffContext context;
  private final StructType keyColumns;
  private final KeyCodec codec;
  private final ByteBuilder key = new ByteBuilder();

  DeletedKeys(DiffContext context) {
    this.context = context;
    this.keyColumns = Projections.only(context.keyedColumns(), context.query().keyIds());
    this.codec = new KeyCodec(keyColumns, context.query().keyIds());
  }

  /** Whether the key's columns are at the top level, and every row of the new files is live. */
  boolean suffice(DiffPlan newFiles) {
    return keyColumns.fields().stream().noneMatch(field -> field.type().isNested())
        && newFiles.files().stream().allMatch(file -> requireNonNull(file.after()).isEmpty());
  }

  Cursor<ChangeBatch> of(DiffPlan newFiles) {
    Iterator<FileRows> unread =
        newFiles.onlyAfter().stream()
            .flatMap(
                group ->
                    UnreplacedKeys.of(
                        context.files(), group, newFiles.entries(), context.workspace())
                        .stream())
            .filter(keys -> !keys.rows().isEmpty())
            .toList()
            .iterator();
    return Cursor.concat(() -> unread.hasNext() ? read(unread.next()) : null);
  }

  private Cursor<ChangeBatch> read(FileRows deletes) {
    // For a key with a `fixed` column, RollingWriter puts a row of nulls after each delete.
    StructType stored =
        new StructType(
            keyColumns.fields().stream().map(field -> field.withRequired(false)).toList());
    return context
        .files()
        .scan(deletes.file(), reader -> reader.read(stored, deletes.rows()))
        .map(
            batch -> {
              Batch keys = wanted(batch.filter(row -> !batch.column(0).isNull(row)));
              return keys.size() == 0 ? null : ChangeBatch.allOf(ChangeKind.DELETE, padded(keys));
            });
  }

  private Batch wanted(Batch keys) {
    SliceRange slices = context.pruner().slices();
    KeyCodec.Encoder encoder = codec.over(keys);
    return keys.filter(
        context
            .query()
            .condition()
            .over(keyColumns, keys)
            .and(row -> slices == null || slices.contains(KeyHash.slice(encoder.keyOf(row, key)))));
  }

  private Batch padded(Batch keys) {
    List<Integer> keyIds = keyColumns.fields().stream().map(Field::id).toList();
    return new Batch(
        context.query().columns().fields().stream()
            .map(
                field ->
                    keyIds.contains(field.id())
                        ? keys.column(keyIds.indexOf(field.id()))
                        : nulls(field, keys.size()))
            .toArray(Vector[]::new),
        keys.size());
  }

  private static Vector nulls(Field field, int count) {
    Vector nulls = Vector.of(field.type(), count);
    for (int row = 0; row < count; row++) {
      nulls.appendNull();
    }
    return nulls;
  }
}
