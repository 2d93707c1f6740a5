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

  @Override
  public String splitId() {
    return item + "-" + share;
  }

  Part advancedBy(long rows) {
    return new Part(fingerprint, item, share, shares, emitted + rows);
  }

  static final class Serializer extends StateSerializer<Part> {
    Serializer() {
      super("a split of a table's changes or metadata", VERSION);
    }

    @Override
    protected void write(Part part, DataOutput out) throws IOException {
      out.writeLong(part.fingerprint);
      out.writeInt(part.item);
      out.writeInt(part.share);
      out.writeInt(part.shares);
      out.writeLong(part.emitted);
    }

    @Override
    protected Part read(int storedVersion, DataInput in) throws IOException {
      return new Part(in.readLong(), in.readInt(), in.readInt(), in.readInt(), in.readLong());
    }
  }

  static final class ListSerializer extends StateSerializer<List<Part>> {
    private final Serializer one = new Serializer();

    ListSerializer() {
      super("the unread splits of a table's changes or metadata", VERSION);
    }

    @Override
    protected void write(List<Part> parts, DataOutput out) throws IOException {
      out.writeInt(parts.size());
      for (Part part : parts) {
        one.write(part, out);
      }
    }

    @Override
    protected List<Part> read(int storedVersion, DataInput in) throws IOException {
      List<Part> parts = new ArrayList<>();
      for (int count = in.readInt(); count > 0; count--) {
        parts.add(one.read(storedVersion, in));
      }
      return parts;
    }
  }
}
