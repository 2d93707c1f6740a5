package dev.thaw.cli.internal.input.order;

import static dev.thaw.cli.internal.input.format.FileRowReader.NO_TIME;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.flink.table.utils.PartitionPathUtils.extractPartitionSpecFromPath;

import dev.thaw.cli.internal.input.format.FileRowReader;
import dev.thaw.cli.internal.input.format.InputFormat;
import dev.thaw.cli.internal.input.format.ReadRequest;
import dev.thaw.error.InvalidInputException;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.commons.codec.digest.MurmurHash3;
import org.apache.flink.core.fs.Path;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.types.RowKind;

/**
 * Refuses a key that occurs in two files of uncertain order. Without such a key, every order gives
 * the same rows. Keys are kept as hashes, so a collision can only cause a refusal.
 */
final class KeyOrderCheck {
  /** The last change of a key in one file. */
  private record Change(FileSpan span, long line, long time) {
    @Override
    public String toString() {
      return span.file() + ", line " + line;
    }
  }

  private final InputFormat format;
  // Empty if it is unknown, in which case any two rows may have the same key.
  private final List<String> key;
  private final boolean losesOrder;
  private final ReadRequest request;
  private final RowDataSerializer serializer;
  private final Long2ObjectMap<Change> latest = new Long2ObjectOpenHashMap<>();

  KeyOrderCheck(InputFormat format, ReadRules rules) {
    this.format = format;
    this.key = Objects.requireNonNull(rules.key());
    this.losesOrder = rules.losesOrder();
    List<String> stored = key.stream().filter(format.columns().getFieldNames()::contains).toList();
    this.request = new ReadRequest(format.select(stored), false);
    this.serializer = new RowDataSerializer(request.columns());
  }

  /**
   * @param assigned files that were read already
   * @param next files in the order in which they would be read after those
   */
  void run(List<FileSpan> assigned, List<FileSpan> next) throws IOException {
    for (FileSpan span : assigned) {
      Path path = span.file().path();
      if (!path.getFileSystem().exists(path)) {
        throw refusal(
            "%s may be older than %s, which was read before it and is gone."
                .formatted(next.get(0).file(), span.file()));
      }
      latest.putAll(changesOf(span));
    }
    for (FileSpan span : next) {
      for (Long2ObjectMap.Entry<Change> entry : changesOf(span).long2ObjectEntrySet()) {
        Change earlier = latest.put(entry.getLongKey(), entry.getValue());
        if (earlier != null) {
          requireInOrder(earlier, entry.getValue());
        }
      }
    }
  }

  private Long2ObjectMap<Change> changesOf(FileSpan span) throws IOException {
    Long2ObjectMap<Change> changes = new Long2ObjectOpenHashMap<>();
    // The rest of the key is in the names of partition folders.
    Map<String, String> partition = extractPartitionSpecFromPath(span.file().path().getParent());
    partition.keySet().retainAll(key);
    partition.keySet().removeAll(request.columns().getFieldNames());
    long partitionHash = MurmurHash3.hash128x64(partition.toString().getBytes(UTF_8))[0];
    try (FileRowReader reader = format.open(span.file(), request)) {
      for (RowData row = reader.next(); row != null; row = reader.next()) {
        changes.put(hash(row) + partitionHash, new Change(span, reader.line(), reader.time()));
      }
    }
    return changes;
  }

  private long hash(RowData row) {
    BinaryRowData binary = serializer.toBinaryRow(row);
    binary.setRowKind(RowKind.INSERT);
    return MurmurHash3.hash128x64(
        BinarySegmentUtils.copyToBytes(
            binary.getSegments(), binary.getOffset(), binary.getSizeInBytes()))[0];
  }

  private void requireInOrder(Change first, Change second) {
    if (losesOrder) {
      throw new InvalidInputException(
          conflict(first, second)
              + " A join, a subquery or DISTINCT does not keep the order of rows, so an older row"
              + " could replace a newer one. Copy the files into a table with a primary key first,"
              + " and query that table.");
    }
    // Without a key, each event of one file must be older than each of the other.
    long firstTime = key.isEmpty() ? first.span().latest() : first.time();
    long secondTime = key.isEmpty() ? second.span().earliest() : second.time();
    if (firstTime != NO_TIME && secondTime != NO_TIME && firstTime != secondTime) {
      if (firstTime > secondTime) {
        throw refusal(
            "%s The first would be read first, but its event is from %s and the other's from %s."
                .formatted(
                    conflict(first, second),
                    Instant.ofEpochMilli(firstTime),
                    Instant.ofEpochMilli(secondTime)));
      }
    } else if (!first.span().name().isClearlyBefore(second.span().name())) {
      throw refusal(
          conflict(first, second)
              + (second.span().name().isClearlyBefore(first.span().name())
                  ? " The second comes first by name, but would be read after the other."
                  : " Their names do not show which is newer."));
    }
  }

  private String conflict(Change first, Change second) {
    return key.isEmpty()
        ? "%s and %s may hold the same key.".formatted(first.span().file(), second.span().file())
        : "%s, and %s, hold the same %s.".formatted(first, second, String.join(" and ", key));
  }

  private InvalidInputException refusal(String cause) {
    return new InvalidInputException(
        cause
            + " An older row could replace a newer one. Name the files by number or as 2026-01-15,"
            + " oldest first, or state their order with '"
            + ReadRules.ORDER_OPTION.key()
            + "'='name' or 'modification-time'."
            + (key.isEmpty() && format.hasChanges()
                ? " If no key is in two files, declaring the PRIMARY KEY is enough."
                : ""));
  }
}
