package dev.thaw.flink.source.internal.setup;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.common.internal.OptionValues;
import dev.thaw.flink.source.internal.RowShape;
import dev.thaw.flink.source.internal.lookup.LookupSetup;
import dev.thaw.flink.source.internal.lookup.ProbeKeys;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.operation.lookup.TableLookup;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.internal.snapshot.archive.Recall;
import dev.thaw.internal.snapshot.metadata.MetadataColumns;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.RowType;

/**
 * A read as the right side of a lookup join, before it is checked.
 *
 * @param read with its columns and their types given
 * @param keyPositions the places of the lookup key's columns among those
 * @param batch whether the job runs in batch mode, where all probes see one snapshot
 */
public record LookupRequest(SourceRequest read, List<Integer> keyPositions, boolean batch) {

  public LookupSetup check() {
    ReadSettings settings = ReadSettings.of(read.options());
    Recall recall = settings.recall(read.zone());
    TableMetadata metadata = recall.addTo(TableAccess.handle(read.loader().load()));
    Schema schema = Objects.requireNonNullElse(read.namingSchema(), metadata.schema());
    RowType type = Objects.requireNonNull(read.outputType());
    RowShape shape = RowShape.of(schema, type.getFieldNames(), type);
    StructType columns = shape.columns();
    if (columns.fields().stream().anyMatch(MetadataColumns.ALL::contains)) {
      throw new InvalidInputException(
          "A lookup join cannot give a row's file, position or lineage. Leave those columns out.");
    } else if (keyPositions.stream().anyMatch(position -> position >= columns.size())) {
      throw new InvalidInputException(
          "A lookup join cannot find rows by a metadata column. Join on stored columns.");
    }
    // A scan checks this only if it feeds a sink. A sink cannot find a lookup, so it always checks.
    shape.views().requireExactTimes();
    StructType key = new StructType(keyPositions.stream().map(columns::field).toList());
    ProbeKeys keys =
        new ProbeKeys(key, new RowType(keyPositions.stream().map(type.getFields()::get).toList()));
    TableLookup.Plan plan =
        TableLookup.Plan.of(
            metadata,
            version(settings, metadata),
            Query.scan(columns, Condition.bind(read.filter(), schema)),
            key,
            keys.rounding(),
            Query.keyIdsOf(schema, read.declaredKey()));
    return new LookupSetup(read.loader(), recall, plan, keys, shape, settings.options());
  }

  /** The other options of a stream are ignored, since the table may hold them as defaults. */
  private TableLookup.Version version(ReadSettings settings, TableMetadata metadata) {
    OptionValues options = settings.options();
    Stream.of(ReadOptions.START, ReadOptions.END)
        .flatMap(point -> point.options().stream())
        .filter(options::has)
        .findFirst()
        .ifPresent(
            option -> {
              throw new InvalidInputException(
                  ("'%s' chooses a range of changes, but a lookup join sees whole snapshots. Leave"
                          + " it out, or fix one with 'snapshot-id', 'tag' or 'as-of-timestamp'.")
                      .formatted(option.key()));
            });
    // Also fails for a branch that does not exist.
    StoredSnapshot snapshot = settings.snapshotIn(metadata.history(), read.zone());
    return batch || settings.travelsInTime()
        ? new TableLookup.Fixed(snapshot == null ? null : snapshot.id())
        : new TableLookup.Newest(
            options.get(ReadOptions.BRANCH),
            options.get(ReadOptions.MONITOR_INTERVAL),
            options.get(ReadOptions.MAX_PLANNING_FAILURES));
  }
}
