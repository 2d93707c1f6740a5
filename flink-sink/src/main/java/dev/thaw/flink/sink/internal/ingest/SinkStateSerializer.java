package dev.thaw.flink.sink.internal.ingest;

import dev.thaw.flink.common.internal.StateSerializer;
import dev.thaw.internal.operation.ingest.SinkState;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * The aggregator's state. Every flush embeds it, so a new version here needs one in {@link
 * PendingFlushes} too.
 */
final class SinkStateSerializer extends StateSerializer<SinkState> {
  SinkStateSerializer() {
    super("a sink", 1);
  }

  @Override
  protected void write(SinkState state, DataOutput out) throws IOException {
    out.writeUTF(state.identity());
    out.writeUTF(state.tableUuid());
    out.writeUTF(state.branch());
    out.writeLong(state.flushes());
    out.writeUTF(state.lastRun());
    out.writeLong(state.millis());
  }

  @Override
  protected SinkState read(int storedVersion, DataInput in) throws IOException {
    return new SinkState(
        in.readUTF(), in.readUTF(), in.readUTF(), in.readLong(), in.readUTF(), in.readLong());
  }
}
