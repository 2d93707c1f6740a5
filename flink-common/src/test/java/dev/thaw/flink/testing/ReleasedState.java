package dev.thaw.flink.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.zip.ZipFile;
import org.apache.flink.core.io.SimpleVersionedSerialization;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.metrics.groups.InternalSinkCommitterMetricGroup;
import org.apache.flink.runtime.metrics.groups.UnregisteredMetricGroups;
import org.apache.flink.runtime.state.OperatorStateHandle;
import org.apache.flink.streaming.runtime.operators.sink.committables.CommittableCollectorSerializer;

/** The savepoint that release 0.1.0 wrote, taken apart so that a serializer can read its share. */
public final class ReleasedState {
  private final Collection<OperatorState> operators;

  public ReleasedState() throws IOException {
    Path archive = Path.of(System.getProperty("thaw.root"), "testing/cluster/fixtures/0.1.0.zip");
    try (ZipFile zip = new ZipFile(archive.toFile())) {
      operators =
          Checkpoints.loadCheckpointMetadata(
                  new DataInputStream(zip.getInputStream(zip.getEntry("savepoint/_metadata"))),
                  getClass().getClassLoader(),
                  null)
              .getOperatorStates();
    }
  }

  /** The values of the operators' list states with this name. */
  public <T> List<T> listState(String name, SimpleVersionedSerializer<T> serializer)
      throws IOException {
    List<T> values = new ArrayList<>();
    for (OperatorState operator : operators) {
      for (OperatorSubtaskState subtask : operator.getStates()) {
        for (OperatorStateHandle handle : subtask.getManagedOperatorState()) {
          OperatorStateHandle.StateMetaInfo list =
              handle.getStateNameToPartitionOffsets().get(name);
          for (long offset : list == null ? new long[0] : list.getOffsets()) {
            values.add(read(serializer, handle.asBytesIfInMemory().orElseThrow(), (int) offset));
          }
        }
      }
    }
    return values;
  }

  /** The states of the sources' enumerators. */
  public <T> List<T> enumerators(SimpleVersionedSerializer<T> serializer) throws IOException {
    List<T> values = new ArrayList<>();
    for (OperatorState operator : operators) {
      if (operator.getCoordinatorState() != null) {
        values.add(read(serializer, operator.getCoordinatorState().getData(), 0));
      }
    }
    return values;
  }

  /** What the sinks' committers have yet to commit. */
  public <T> List<T> committables(SimpleVersionedSerializer<T> serializer) throws IOException {
    List<T> values = new ArrayList<>();
    SimpleVersionedSerializer<T> collecting =
        new SimpleVersionedSerializer<>() {
          @Override
          public int getVersion() {
            return serializer.getVersion();
          }

          @Override
          public byte[] serialize(T value) throws IOException {
            return serializer.serialize(value);
          }

          @Override
          public T deserialize(int version, byte[] bytes) throws IOException {
            values.add(serializer.deserialize(version, bytes));
            return values.get(values.size() - 1);
          }
        };
    listState(
        "streaming_committer_raw_states",
        new CommittableCollectorSerializer<>(
            collecting,
            0,
            1,
            InternalSinkCommitterMetricGroup.wrap(
                UnregisteredMetricGroups.createUnregisteredOperatorMetricGroup())));
    return values;
  }

  /** Checks that today's format keeps the values, and that a later format is refused. */
  public static <T> void assertKeeps(SimpleVersionedSerializer<T> serializer, List<T> values)
      throws IOException {
    for (T value : values) {
      byte[] bytes = serializer.serialize(value);
      assertThat(serializer.deserialize(serializer.getVersion(), bytes)).isEqualTo(value);
      assertThatIOException()
          .isThrownBy(() -> serializer.deserialize(serializer.getVersion() + 1, bytes))
          .withMessageContaining("Restore it with the release that wrote it");
    }
  }

  /** Flink puts four bytes of its own first: a length, or the version of its coordinator. */
  private static <T> T read(SimpleVersionedSerializer<T> serializer, byte[] bytes, int offset)
      throws IOException {
    return SimpleVersionedSerialization.readVersionAndDeSerialize(
        serializer, new DataInputDeserializer(bytes, offset + 4, bytes.length - offset - 4));
  }
}
