package dev.thaw.flink.sink.internal.ingest;

import dev.thaw.flink.common.internal.StateSerializer;
import dev.thaw.internal.operation.ingest.Flush;
import dev.thaw.internal.operation.ingest.SinkState;
import dev.thaw.internal.write.files.WrittenFiles;
import dev.thaw.internal.write.files.WrittenFilesCodec;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** The formats of what the sink keeps in Flink's state. */
final class SinkSerializers {
  /**
   * The aggregator's state. Every flush embeds it, so a new version needs one in {@link #FLUSHES}.
   */
  static final StateSerializer<SinkState> STATE =
      new StateSerializer<>(
          "a sink", 1, SinkSerializers::writeState, (version, in) -> readState(in));

  static final StateSerializer<List<Flush>> FLUSHES =
      new StateSerializer<>(
              "a flush", WrittenFilesCodec.VERSION, SinkSerializers::write, SinkSerializers::read)
          .forList("a sink's pending commits");

  /** What a writer sends to the aggregator. An unaligned checkpoint may store it. */
  static final StateSerializer<WrittenFiles> FILES =
      new StateSerializer<>(
          "a sink's written files",
          WrittenFilesCodec.VERSION,
          WrittenFilesCodec::write,
          WrittenFilesCodec::read);

  private SinkSerializers() {}

  private static void writeState(SinkState state, DataOutput out) throws IOException {
    out.writeUTF(state.identity());
    out.writeUTF(state.tableUuid());
    out.writeUTF(state.branch());
    out.writeLong(state.flushes());
    out.writeUTF(state.lastRun());
    out.writeLong(state.millis());
  }

  private static SinkState readState(DataInput in) throws IOException {
    return new SinkState(
        in.readUTF(), in.readUTF(), in.readUTF(), in.readLong(), in.readUTF(), in.readLong());
  }

  private static void write(Flush flush, DataOutput out) throws IOException {
    writeState(flush.state(), out);
    out.writeUTF(flush.previousRun());
    out.writeLong(flush.checkpointId());
    out.writeBoolean(flush.last());
    out.writeUTF(Objects.requireNonNullElse(flush.wapId(), ""));
    WrittenFilesCodec.write(flush.files(), out);
  }

  private static Flush read(int storedVersion, DataInput in) throws IOException {
    return new Flush(
        readState(in),
        in.readUTF(),
        in.readLong(),
        in.readBoolean(),
        Optional.of(in.readUTF()).filter(id -> !id.isEmpty()).orElse(null),
        WrittenFilesCodec.read(storedVersion, in));
  }
}
