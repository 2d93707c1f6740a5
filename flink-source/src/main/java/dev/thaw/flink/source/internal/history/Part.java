package dev.thaw.flink.source.internal.history;

import dev.thaw.flink.common.internal.StateSerializer;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.api.connector.source.SourceSplit;

/**
 * A split of a {@link SplittableRead}: one share of one item. An item is a commit of a table of
 * changes, or a piece of a metadata table, such as the files of one manifest.
 *
 * @param fingerprint the {@link SplittableRead#fingerprint} of the read that it belongs to
 * @param emitted how many of its rows have been emitted
 */
public record Part(long fingerprint, int item, int share, int shares, long emitted)
    implements SourceSplit, Serializable {
  static final StateSerializer<Part> SERIALIZER =
      new StateSerializer<>("a split of a table's changes or metadata", 1, Part::write, Part::read);
  static final StateSerializer<List<Part>> LIST_SERIALIZER =
      SERIALIZER.forList("the unread splits of a table's changes or metadata");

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
}
