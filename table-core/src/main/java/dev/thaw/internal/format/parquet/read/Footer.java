package dev.thaw.internal.format.parquet.read;

import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.internal.format.AbsentColumns;
import dev.thaw.internal.format.NameMapping;
import dev.thaw.internal.format.parquet.encoding.ByteSource;
import dev.thaw.internal.format.parquet.encoding.MalformedException;
import dev.thaw.internal.format.parquet.encoding.ParquetChecksums;
import dev.thaw.internal.format.parquet.encoding.Thrift;
import dev.thaw.io.InputFile;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;

/** A file's schema and row groups. */
final class Footer {
  private static final int MAGIC = 0x31524150; // PAR1
  private static final int ENCRYPTED_MAGIC = 0x45524150; // PARE
  private static final int TRAILER_BYTES = 8;

  // Null counts could be too low before Arrow 6, and decimal bounds wrong before Arrow 4.
  private static final Pattern UNRELIABLE_WRITER =
      Pattern.compile("parquet-cpp( version|-arrow version [0-5]\\.)");

  private final FileMetaData metadata;
  private final StoredSchema schema;
  private final List<StoredRowGroup> rowGroups = new ArrayList<>();

  private Footer(
      FileMetaData metadata,
      ParquetChecksums checksums,
      NameMapping mapping,
      AbsentColumns absent) {
    this.metadata = metadata;
    this.schema = new StoredSchema(metadata.getSchema(), mapping, absent);
    long rows = 0;
    for (RowGroup group : metadata.getRow_groups()) {
      MalformedException.check(
          group.getNum_rows() >= 0 && group.getNum_rows() <= metadata.getNum_rows() - rows,
          "its row groups have more rows than it has");
      if (group.getNum_rows() > 0) {
        MalformedException.check(
            group.getColumnsSize() == schema.columnCount(),
            "a row group does not match the schema");
        rowGroups.add(
            new StoredRowGroup(
                (int) rows, (int) group.getNum_rows(), group.getColumns(), checksums));
        rows += group.getNum_rows();
      }
    }
    MalformedException.check(
        rows == metadata.getNum_rows(), "its row groups have fewer rows than it has");
  }

  static Footer read(InputFile file, NameMapping mapping, AbsentColumns absent) {
    return read(file, mapping, absent, schema -> {});
  }

  /** {@code editSchema} may change the schema's elements before they are interpreted. */
  static Footer read(
      InputFile file,
      NameMapping mapping,
      AbsentColumns absent,
      Consumer<List<SchemaElement>> editSchema) {
    try {
      FileTail tail = new FileTail(file);
      ByteSource footer = footerBytes(file, tail);
      ParquetChecksums checksums =
          tail.remaining < ParquetChecksums.ENDING_BYTES
              ? ParquetChecksums.NONE
              : ParquetChecksums.read(tail.take(ParquetChecksums.ENDING_BYTES), footer, tail::take);
      FileMetaData metadata = Thrift.read(footer, new FileMetaData());
      if (metadata.isSetEncryption_algorithm()) {
        throw encrypted(file);
      } else if (metadata.getNum_rows() > Integer.MAX_VALUE) {
        throw new UnsupportedFeatureException(
            ("File %s has %s rows, and Thaw reads at most %s from one file. Rewrite it as smaller"
                    + " files.")
                .formatted(file.location(), metadata.getNum_rows(), Integer.MAX_VALUE));
      }
      editSchema.accept(metadata.getSchema());
      return new Footer(metadata, checksums, mapping, absent);
    } catch (RuntimeException e) {
      throw MalformedException.explain(file, e);
    }
  }

  private static ByteSource footerBytes(InputFile file, FileTail tail) {
    long room = file.length() - Integer.BYTES - TRAILER_BYTES;
    MalformedException.check(room > 0, "it is too short for a Parquet file");
    ByteSource trailer = tail.take(TRAILER_BYTES);
    int length = trailer.readInt();
    int magic = trailer.readInt();
    if (magic == ENCRYPTED_MAGIC) {
      throw encrypted(file);
    }
    MalformedException.check(
        magic == MAGIC, "it does not end as a Parquet file does, so it may be truncated");
    MalformedException.check(
        length > 0 && length <= Math.min(room, Thrift.MAX_BYTES),
        "its footer has an impossible length");
    return tail.take(length);
  }

  private static UnsupportedFeatureException encrypted(InputFile file) {
    return new UnsupportedFeatureException(
        "File "
            + file.location()
            + " is encrypted, and Thaw does not support Parquet encryption. Read it with an engine"
            + " that has its keys.");
  }

  StoredSchema schema() {
    return schema;
  }

  /** The row groups that are not empty. */
  List<StoredRowGroup> rowGroups() {
    return rowGroups;
  }

  boolean isWrittenByThaw() {
    return metadata.isSetCreated_by() && metadata.getCreated_by().startsWith("thaw ");
  }

  long rowCount() {
    return metadata.getNum_rows();
  }

  boolean hasReliableStatistics() {
    return !metadata.isSetCreated_by()
        || !UNRELIABLE_WRITER.matcher(metadata.getCreated_by()).lookingAt();
  }

  /** Whether the file declares that a column's bounds follow the order of its type. */
  boolean declaresOrder(StoredColumn column) {
    if (metadata.getColumn_ordersSize() != schema.columnCount()) {
      return false;
    }
    ColumnOrder order = metadata.getColumn_orders().get(column.index());
    return order.isSetTYPE_ORDER() || order.isSetIEEE_754_TOTAL_ORDER();
  }

  /** Reads the end of a file from back to front, in few requests. */
  private static final class FileTail {
    private static final int READ_AHEAD = 8 << 10;

    private final InputFile file;
    private byte[] buffer = {};
    private int buffered;
    // The number of bytes before those already taken.
    private long remaining;

    FileTail(InputFile file) {
      this.file = file;
      this.remaining = file.length();
    }

    /** Takes the bytes just before those already taken. */
    ByteSource take(int length) {
      MalformedException.check(
          length >= 0 && length <= remaining, "its footer or checksums start before the file does");
      if (length > buffered) {
        buffered = (int) Math.min(remaining, (long) length + READ_AHEAD);
        buffer = file.read(remaining - buffered, buffered);
      }
      buffered -= length;
      remaining -= length;
      return new ByteSource(buffer, buffered, length);
    }
  }
}
