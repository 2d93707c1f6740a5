package dev.thaw.cli.internal.input.sql;

import dev.thaw.cli.internal.input.ListedFile;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.FileSourceSplitSerializer;
import org.apache.flink.connector.file.src.PendingSplitsCheckpoint;
import org.apache.flink.connector.file.src.PendingSplitsCheckpointSerializer;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.io.SimpleVersionedSerialization;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/**
 * The state of a file source.
 *
 * @param pending the files that the reader has yet to get
 * @param found every file that was found, with the size and time that it had
 * @param foundByPath those that come from the state of Flink's own source, which has only paths
 */
record FoundFiles(
    Collection<FileSourceSplit> pending, List<ListedFile> found, Collection<Path> foundByPath) {
  /** Version 1 is the state of Flink's file source. */
  static final class Serializer implements SimpleVersionedSerializer<FoundFiles> {
    private final PendingSplitsCheckpointSerializer<FileSourceSplit> flink =
        new PendingSplitsCheckpointSerializer<>(FileSourceSplitSerializer.INSTANCE);

    @Override
    public int getVersion() {
      return 2;
    }

    @Override
    public byte[] serialize(FoundFiles state) throws IOException {
      DataOutputSerializer out = new DataOutputSerializer(1024);
      SimpleVersionedSerialization.writeVersionAndSerializeList(
          flink,
          List.of(
              PendingSplitsCheckpoint.fromCollectionSnapshot(state.pending, state.foundByPath),
              PendingSplitsCheckpoint.fromCollectionSnapshot(
                  state.found.stream().map(OrderedFileSource::split).toList())),
          out);
      return out.getCopyOfBuffer();
    }

    @Override
    public FoundFiles deserialize(int version, byte[] bytes) throws IOException {
      List<PendingSplitsCheckpoint<FileSourceSplit>> parts =
          version == getVersion()
              ? SimpleVersionedSerialization.readVersionAndDeserializeList(
                  flink, new DataInputDeserializer(bytes))
              : List.of(
                  flink.deserialize(version, bytes),
                  PendingSplitsCheckpoint.fromCollectionSnapshot(List.of()));
      return new FoundFiles(
          parts.get(0).getSplits(),
          parts.get(1).getSplits().stream().map(OrderedFileSource::file).toList(),
          parts.get(0).getAlreadyProcessedPaths());
    }
  }
}
