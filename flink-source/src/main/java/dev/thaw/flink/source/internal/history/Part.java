package dev.thaw.flink.source.internal.history;

import dev.thaw.flink.common.internal.StateSerializer;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.connector.source.SourceSplit;

/**
 * A split of a {@link PartedRead}: one share of one item. An item is a commit of a table of
 * changes, or a piece of a metadata table, such as the files of one manifest.
 *
 * @param fingerprint the {@link PartedRead#fingerprint} of the read that it belongs to
 * @param emitted how many of its rows have been emitted
 */
public record Part(long fingerprint, int item, int share, int shares, long emitted)
    implements SourceSplit, Serializable {
  // Shared by both serializers, since a list holds parts in the same format.
  private static final int VERSION = 1;

  static final StateSerializer<Part> SERIALIZER =
      new StateSerializer<>(
          "a split of a table's changes or metadata", VERSION, Part::write, Part::read);
  static final StateSerializer<List<Part>> LIST_SERIALIZER =
      new StateSerializer<>(
          "the unread splits of a table's changes or metadata",
          VERSION,
          Part::writeAll,
          Part::readAll);

  @Override
  public String splitId() {
    return item + "-" + share;
  }

  Part advancedBy(long rows) {
    return new Part(fingerprint, item, share, shares, emitted + rows);
  }

  private void write(DataOutput out) throws IOException {
    out.writeLong(fingerprint);
    out.writeInt(item);
    out.writeInt(share);
    out.writeInt(shares);
    out.writeLong(emitted);
  }

  private static Part read(int storedVersion, DataInput in) throws IOException {
    return new Part(in.readLong(), in.readInt(), in.readInt(), in.readInt(), in.readLong());
  }

  private static void writeAll(List<Part> parts, DataOutput out) throws IOException {
    out.writeInt(parts.size());
    for (Part part : parts) {
      part.write(out);
    }
  }

  private static List<Part> readAll(int storedVersion, DataInput in) throws IOException {
    List<Part> parts = new ArrayList<>();
    for (int count = in.readInt(); count > 0; count--) {
      parts.add(read(storedVersion, in));
    }
    return parts;
  }
}
