package dev.thaw.internal.operation.alter;

import dev.thaw.error.CommitConflictException;
import dev.thaw.internal.snapshot.commit.MetadataChange;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Commits edits of a {@link TableDraft}. See {@link TableDraft#commit}. */
final class AlterCommit implements MetadataChange {
  private record Attempt(TableMetadata base, TableMetadata result) {
    /** Whether a table is as {@code expected} in everything that alterations change. */
    boolean matches(TableMetadata table, TableMetadata expected) {
      return table.schema().equals(expected.schema())
          && table.layout().spec().equals(expected.layout().spec())
          && table.formatVersion() == expected.formatVersion()
          && Stream.of(base, result)
              .flatMap(side -> side.properties().values().keySet().stream())
              .filter(
                  key -> !Objects.equals(base.properties().get(key), result.properties().get(key)))
              .allMatch(
                  key ->
                      Objects.equals(table.properties().get(key), expected.properties().get(key)));
    }
  }

  private final TableHandle table;
  private final Consumer<TableDraft> edits;
  private @Nullable Attempt last;
  private @Nullable Attempt uncertain;

  AlterCommit(TableHandle table, Consumer<TableDraft> edits) {
    this.table = table;
    this.edits = edits;
  }

  @Override
  public TableMetadata applyTo(TableMetadata base) {
    // Some edits, such as a swap of two names, would succeed twice.
    if (uncertain != null && uncertain.matches(base, uncertain.result())) {
      return base;
    } else if (uncertain != null && !uncertain.matches(base, uncertain.base())) {
      throw new CommitConflictException(
          "Another alteration came before this one's outcome was known.");
    }
    TableDraft draft = new TableDraft(table, base);
    edits.accept(draft);
    last = new Attempt(base, draft.result());
    return last.result();
  }

  @Override
  public void keepAttempt() {
    uncertain = last;
  }
}
