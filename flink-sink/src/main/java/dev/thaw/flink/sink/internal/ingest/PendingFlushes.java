package dev.thaw.flink.sink.internal.ingest;

import dev.thaw.flink.common.internal.StateSerializer;
import dev.thaw.internal.operation.ingest.Flush;
import dev.thaw.internal.write.files.WrittenFilesCodec;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** The sink's committable: the flushes that one checkpoint commits, oldest first. */
public record PendingFlushes(List<Flush> flushes) {
  static final class Serializer extends StateSerializer<PendingFlushes> {
    private final SinkStateSerializer states = new SinkStateSerializer();

    Serializer() {
      super("a sink's pending commits", 1);
    }

    @Override
    protected void write(PendingFlushes pending, DataOutput out) throws IOException {
      out.writeInt(pending.flushes.size());
      for (Flush flush : pending.flushes) {
        states.write(flush.state(), out);
        out.writeUTF(flush.previousRun());
        out.writeLong(flush.checkpointId());
        out.writeBoolean(flush.last());
        out.writeUTF(Objects.requireNonNullElse(flush.wapId(), ""));
        WrittenFilesCodec.write(flush.files(), out);
      }
    }

    @Override
    protected PendingFlushes read(int storedVersion, DataInput in) throws IOException {
      List<Flush> flushes = new ArrayList<>();
      for (int left = in.readInt(); left > 0; left--) {
        flushes.add(
            new Flush(
                states.read(1, in),
                in.readUTF(),
                in.readLong(),
                in.readBoolean(),
                Optional.of(in.readUTF()).filter(id -> !id.isEmpty()).orElse(null),
                WrittenFilesCodec.read(in)));
      }
      return new PendingFlushes(flushes);
    }
  }
}
