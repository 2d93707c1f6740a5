package dev.thaw.cli.internal.resume;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.catalog.TableLoader;
import dev.thaw.flink.common.internal.TableWritingSink;
import dev.thaw.flink.sink.internal.statement.StatementCommitter;
import dev.thaw.flink.sql.internal.planner.StatementScans;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.base.json.Json;
import dev.thaw.internal.operation.edit.Statement;
import dev.thaw.internal.operation.ingest.ProgressRecords;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import java.util.UUID;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.transformations.SinkTransformation;
import org.jspecify.annotations.Nullable;

/**
 * One sink of a job. A Thaw table records each commit in the same swap as its snapshot, under an id
 * that is known before the job starts. That id is the sink's <em>mark</em>, by which a later run
 * finds out whether this one committed.
 */
record JobSink(Transformation<?> transformation) {
  enum Outcome {
    NOTHING,
    COMMITTED,
    UNKNOWN
  }

  private static final String TABLE = "table-uuid";
  private static final String RUN = "run";
  private static final String STATEMENT = "statement";
  private static final String SINCE = "since";

  private @Nullable Sink<?> sink() {
    return transformation instanceof SinkTransformation<?, ?> typed ? typed.getSink() : null;
  }

  /** Null for another connector's sink. */
  private @Nullable TableLoader loader() {
    return sink() instanceof TableWritingSink writer
        ? writer.destination().loader()
        : sink() instanceof StatementCommitter committer ? committer.setup().loader() : null;
  }

  boolean isThaw() {
    return loader() != null;
  }

  private @Nullable TableMetadata table() {
    TableLoader loader = loader();
    return loader == null ? null : TableAccess.handle(loader.load()).metadata();
  }

  /** Empty for another connector's sink. It holds none of the table's options. */
  JsonNode mark(JobID job) {
    ObjectNode mark = Json.object();
    if (sink() instanceof TableWritingSink writer) {
      mark.put(TABLE, writer.destination().tableUuid())
          .put(RUN, writer.destination().runPrefix(job))
          .put(SINCE, System.currentTimeMillis());
    } else if (sink() instanceof StatementCommitter committer) {
      Statement statement = committer.setup().statementIn(job);
      mark.put(TABLE, statement.plan().tableUuid())
          .put(STATEMENT, statement.id().toString())
          .put(SINCE, statement.plannedAtSequence());
    }
    return mark;
  }

  static boolean isOfTable(JsonNode mark, String uuid) {
    return mark.path(TABLE).asText().equals(uuid);
  }

  /** Asks the table what became of the run that had this mark. */
  Outcome outcomeOf(JsonNode mark) {
    return outcomeIn(table(), mark);
  }

  static Outcome outcomeIn(@Nullable TableMetadata table, JsonNode mark) {
    if (table != null && mark.has(RUN)) {
      Long last =
          ProgressRecords.lastCheckpointOf(
              table, Json.text(mark, RUN), Json.longValue(mark, SINCE));
      return last == null ? Outcome.UNKNOWN : last > 0 ? Outcome.COMMITTED : Outcome.NOTHING;
    } else if (table != null && mark.has(STATEMENT)) {
      Boolean committed =
          Statement.hasCommitted(
              table, UUID.fromString(Json.text(mark, STATEMENT)), Json.longValue(mark, SINCE));
      return committed == null ? Outcome.UNKNOWN : committed ? Outcome.COMMITTED : Outcome.NOTHING;
    }
    return Outcome.UNKNOWN;
  }

  boolean readsTableOf(JobSink other) {
    TableMetadata table = other.table();
    return table != null && StatementScans.reads(transformation, table);
  }

  @Override
  public String toString() {
    TableLoader loader = loader();
    return loader == null ? transformation.getName() : loader.toString();
  }
}
