package dev.thaw.flink.sink.internal.ingest;

import dev.thaw.flink.common.internal.TableWritingSink;
import dev.thaw.flink.sink.internal.SinkSetup;
import dev.thaw.internal.operation.ingest.Flush;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.internal.write.files.WrittenFiles;
import dev.thaw.internal.write.merge.MergeRules;
import java.util.List;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.apache.flink.api.connector.sink2.InitContext;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.SupportsCommitter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessageTypeInfo;
import org.apache.flink.streaming.api.connector.sink2.SupportsPreCommitTopology;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.table.data.RowData;

/**
 * The sink's topology: writers, one aggregator that numbers their flushes, and one committer.
 * {@code id} is random.
 */
public record SinkTopology(SinkSetup setup, boolean hasUid, String id)
    implements Sink<RowData>,
        TableWritingSink,
        SupportsCommitter<List<Flush>>,
        SupportsPreCommitTopology<WrittenFiles, List<Flush>> {

  @Override
  public Destination destination() {
    WritePlan plan = setup.plan();
    MergeRules rules = MergeRules.of(plan.schema(), plan.properties());
    return new Destination(
        setup.loader(),
        plan.tableUuid(),
        setup.destination(),
        rules == null ? plan.schema().hasKey() : rules.replacesRows(),
        rules != null && rules.needsOldRows(),
        id);
  }

  @Override
  public SinkWriter<RowData> createWriter(WriterInitContext context) {
    return new RowWriter(setup, runPrefix(context), context);
  }

  @Override
  public DataStream<CommittableMessage<List<Flush>>> addPreCommitTopology(
      DataStream<CommittableMessage<WrittenFiles>> written) {
    SingleOutputStreamOperator<CommittableMessage<List<Flush>>> flushes =
        written
            .global()
            .transform(
                "Aggregator",
                CommittableMessageTypeInfo.of(() -> SinkSerializers.FLUSHES),
                new FlushAggregator(setup, destination()))
            .setParallelism(1)
            .setMaxParallelism(1);
    // Flink gives the committer the writers' parallelism. This sends all work to its first subtask.
    return (hasUid ? flushes.uid("aggregator") : flushes).global();
  }

  @Override
  public Committer<List<Flush>> createCommitter(CommitterInitContext context) {
    return new FlushCommitter(setup, runPrefix(context), context);
  }

  private String runPrefix(InitContext context) {
    return destination().runPrefix(context.getJobInfo().getJobId());
  }

  @Override
  public SimpleVersionedSerializer<List<Flush>> getCommittableSerializer() {
    return SinkSerializers.FLUSHES;
  }

  @Override
  public SimpleVersionedSerializer<WrittenFiles> getWriteResultSerializer() {
    return SinkSerializers.FILES;
  }
}
