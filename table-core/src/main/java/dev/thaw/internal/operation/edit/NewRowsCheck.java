package dev.thaw.internal.operation.edit;

import static java.util.Objects.requireNonNull;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.data.vector.Leaf;
import dev.thaw.internal.read.diff.RowText;
import dev.thaw.internal.snapshot.files.Projections;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.write.files.PlacedFiles;
import dev.thaw.internal.write.files.WrittenFiles;
import dev.thaw.io.Storage;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Types;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/** Refuses an overwrite by filter whose new rows do not all match the filter. */
final class NewRowsCheck {
  private NewRowsCheck() {}

  /** Reads only the files whose statistics do not prove a match. */
  static void requirePassing(
      TableMetadata base, Storage storage, WrittenFiles written, Condition filter) {
    // The spec that the files were written for may have been removed since.
    PlacedFiles placed = PlacedFiles.of(written, base.layout(), Set.of());
    TableFiles files = new TableFiles(storage, base.withLayout(placed.layout()));
    RowPredicate test = new RowPredicate.Passing(filter);
    for (ContentFile file : placed.files()) {
      if (file.isData() && test.onFile(file, placed.layout()) != RowPredicate.Verdict.ALL) {
        long failing = test.positionsIn(files, file).nextAbsentValue(0);
        if (failing < file.recordCount()) {
          refuse(files, file, (int) failing, written.schema(), filter);
        }
      }
    }
  }

  private static void refuse(
      TableFiles files, ContentFile file, int position, Schema schema, Condition filter) {
    List<Integer> shown =
        Stream.concat(schema.keyIds().stream(), filter.fieldIds().stream()).distinct().toList();
    StructType columns = Projections.plus(Types.struct(), shown, files.layout());
    try (Cursor<Batch> batches =
        files.scan(file, reader -> reader.read(columns, RoaringBitmap.bitmapOf(position)))) {
      List<Leaf> leaves = shown.stream().map(id -> Leaf.of(columns, id)).toList();
      throw new InvalidInputException(
          "A new row"
              + (shown.isEmpty()
                  ? ""
                  : ", " + RowText.of(leaves, requireNonNull(batches.next()), 0) + ",")
              + " does not match the overwrite filter. Nothing was changed. Leave such rows out, or"
              + " widen the filter. A comparison with NULL is never a match.");
    }
  }
}
