package dev.thaw.internal.write.flush;

import static java.util.Objects.requireNonNull;

import dev.thaw.error.InvalidInputException;
import dev.thaw.error.MissingFileException;
import dev.thaw.internal.data.encoding.KeyCodec;
import dev.thaw.internal.data.encoding.SliceRange;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.read.diff.ChangeBatch;
import dev.thaw.internal.read.diff.Differ;
import dev.thaw.internal.read.index.IndexShape;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.metadata.DeletedKeyFiles;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.write.files.NewFiles;
import dev.thaw.internal.write.files.SchemaCompatibility;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.internal.write.files.WriterPart;
import dev.thaw.internal.write.files.WrittenFiles;
import dev.thaw.internal.write.merge.MergeRules;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a flush's merged rows right for the snapshot that its commit builds on. If rows have
 * changed since a writer looked its keys up, that writer's changes are merged again.
 */
final class Remerge {
  private final CommitContext context;
  private final CommitTarget destination;
  private final List<ContentFile> created = new ArrayList<>();
  private WrittenFiles flush;

  Remerge(CommitContext context, CommitTarget destination, WrittenFiles flush) {
    this.context = context;
    this.destination = destination;
    this.flush = flush;
  }

  /** All files that it has written, whether or not they are still needed. */
  List<ContentFile> created() {
    return created;
  }

  /** The flush with the rows that its changes give on top of this parent. */
  WrittenFiles onto(TableMetadata base, @Nullable StoredSnapshot parent) {
    boolean sameRules = checkRules(base);
    for (int i = 0; i < flush.parts().size(); i++) {
      WriterPart part = flush.parts().get(i);
      WriterPart.Merge merge = part.merge();
      if (merge != null && !(sameRules && merge.done() && stillHolds(part, base, parent))) {
        replace(i, mergeAgain(part, merge, base, parent));
      }
    }
    return flush;
  }

  /**
   * Fails if the table's rules have changed, unless it has only gained rules for retractions. That
   * is the way out for a retraction that the commit refused, which a checkpoint holds by then.
   * Returns whether they are the same.
   */
  private boolean checkRules(TableMetadata base) {
    List<Integer> ids = flush.schema().columns().stream().map(Field::id).toList();
    String rules = flush.mergeRules();
    if (rules == null || MergeRules.stillHold(rules, base.schema(), base.properties(), ids)) {
      return true;
    } else if (!MergeRules.stillHoldButForRetractions(
        rules, base.schema(), base.properties(), ids)) {
      throw SchemaCompatibility.changedSince(
          "Its 'merge-engine', 'sequence.field' or 'fields.*' properties changed");
    }
    return false;
  }

  private static void refuseIncompleteRow(InvalidInputException refusal) {
    throw new InvalidInputException(
        refusal.getMessage()
            + " If a job's checkpoint holds the change already, insert the key's row or make the"
            + " column optional, and restore the job.",
        refusal);
  }

  /** Whether the writer saw the rows that the parent has for its keys. */
  private boolean stillHolds(WriterPart part, TableMetadata base, @Nullable StoredSnapshot parent) {
    Long seen = part.lookup().snapshotId();
    Long reached = parent == null ? null : parent.id();
    // The bound ends a cycle in damaged metadata.
    for (int left = base.history().snapshots().size(); !Objects.equals(reached, seen); left--) {
      StoredSnapshot between = reached == null ? null : base.history().find(reached);
      if (between == null
          || left == 0
          || !(Differ.keepsRows(between) || context.isByOtherWriters(between, part.writer()))) {
        return false;
      }
      reached = between.parentId();
    }
    return true;
  }

  private PartWriter.Written mergeAgain(
      WriterPart part,
      WriterPart.Merge merge,
      TableMetadata base,
      @Nullable StoredSnapshot parent) {
    Map<String, String> overrides = new HashMap<>(context.overrides);
    overrides.put(MergeRules.OMITTED_FIELDS, merge.omittedFields());
    WritePlan current = WritePlan.of(context.table, base, overrides);
    Schema schema = MergeSchema.of(flush.schema(), base.schema());
    WritePlan plan = current.with(schema, flush.spec());
    MergeRules rules = requireNonNull(MergeRules.of(schema, base.schema(), plan.properties()));

    IndexedTable stored = context.indexed(destination.branch());
    stored.moveTo(
        base, parent, IndexShape.of(schema.struct(), schema.keyIds(), base.layout()), List.of());
    if (!rules.rememberedIds().isEmpty()) {
      StructType columns = RememberedDeletes.of(schema, rules).columns();
      stored.moveRememberedDeletes(base, IndexShape.of(columns, schema.keyIds(), base.layout()));
    }

    SideFiles side = SideFiles.of(context.table.storage(), base);
    String signature = new KeyCodec(schema.struct(), schema.keyIds()).signature();
    SliceRange slices = SliceRange.ofFileOrAll(merge.changes().get(0).location(), signature);
    NewFiles files = new NewFiles(context.table.storage(), plan);
    Iterator<ContentFile> unread = merge.changes().iterator();
    try (Cursor<ChangeBatch> changes =
        Cursor.concat(
            () ->
                unread.hasNext() ? ChangeFiles.read(side, unread.next(), schema.struct()) : null)) {
      PartWriter.Written written =
          new PartWriter(part.writer(), files, plan, slices, part.byPosition(), context.workspace)
              .merge(changes, rules, stored, merge::changes, Remerge::refuseIncompleteRow);
      created.addAll(written.files());
      written
          .part()
          .sideFiles()
          .filter(file -> !merge.changes().contains(file))
          .forEach(created::add);
      files.handOver();
      return written;
    } finally {
      files.deleteAll();
    }
  }

  private void replace(int index, PartWriter.Written again) {
    Set<String> stale = Set.copyOf(flush.parts().get(index).ownFiles());
    List<WriterPart> parts = new ArrayList<>(flush.parts());
    parts.set(index, again.part());
    List<ContentFile> files =
        Stream.concat(
                flush.files().stream().filter(file -> !stale.contains(file.location())),
                again.files().stream())
            .toList();
    flush =
        new WrittenFiles(
            flush.tableUuid(), flush.schema(), flush.spec(), files, parts, flush.mergeRules());
  }

  /**
   * The summary entry that lists the remembered deletes with those of the flush. Empty if it has
   * none.
   *
   * @param beforeWriting is told the location of the file that this writes
   */
  Map<String, String> remember(
      TableMetadata base, @Nullable StoredSnapshot parent, Consumer<String> beforeWriting) {
    List<ContentFile> added =
        flush.parts().stream()
            .flatMap(part -> Stream.ofNullable(part.merge()))
            .flatMap(merge -> merge.remembered().stream())
            .toList();
    if (added.isEmpty()) {
      return Map.of();
    }
    // The current schema, since the older files may have the fields of a newer sequence group.
    MergeRules rules = requireNonNull(MergeRules.of(base.schema(), base.properties()));
    long now = context.table.nowMillis();
    DeletedKeyFiles before = DeletedKeyFiles.at(base, destination.branch(), parent, now);
    String location = DeletedKeyFiles.newLocation(base);
    beforeWriting.accept(location);
    try {
      DeletedKeyFiles after =
          RememberedDeletes.of(base.schema(), rules)
              .add(before, added, SideFiles.of(context.table.storage(), base), location, now);
      return Map.of(DeletedKeyFiles.SUMMARY_KEY, after.text());
    } catch (MissingFileException e) {
      throw IndexedTable.explainMissing(e, context.table, before);
    }
  }
}
