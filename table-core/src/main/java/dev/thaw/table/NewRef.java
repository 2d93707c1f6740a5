package dev.thaw.table;

import dev.thaw.error.AlreadyExistsException;
import dev.thaw.error.InvalidInputException;
import dev.thaw.error.ThawException;
import dev.thaw.internal.operation.refs.RefChange;
import dev.thaw.internal.operation.refs.RefNames;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredRef;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A tag or branch that is about to be created or replaced. By default it points at the current
 * snapshot.
 */
public final class NewRef {
  private final TableHandle handle;
  private final String name;
  private final boolean isBranch;
  private final Map<String, Long> retention = new LinkedHashMap<>();
  private @Nullable Long snapshotId;

  NewRef(TableHandle handle, String name, boolean isBranch) {
    this.handle = handle;
    this.name = name;
    this.isBranch = isBranch;
  }

  /** Points the ref at this snapshot, which may be any retained one. */
  public NewRef at(long id) {
    snapshotId = id;
    return this;
  }

  /** Expiry removes the ref once its snapshot is this old. */
  public NewRef maxRefAge(Duration age) {
    if (name.equals(History.MAIN)) {
      throw refusal("The branch 'main' never expires. Leave its age out.");
    }
    return keep(StoredRef.MAX_REF_AGE, age.toMillis());
  }

  /** Expiry keeps a branch's snapshots for this long. */
  public NewRef maxSnapshotAge(Duration age) {
    return keep(StoredRef.MAX_SNAPSHOT_AGE, age.toMillis());
  }

  /** Expiry keeps this many of a branch's snapshots, whatever their age. */
  public NewRef minSnapshotsToKeep(int count) {
    return keep(StoredRef.MIN_SNAPSHOTS, count);
  }

  /** Creates the ref and returns its snapshot. Fails if the name is taken. */
  public Snapshot create() {
    return commit(
        (base, existing) -> {
          if (existing != null) {
            throw new AlreadyExistsException(
                String.format(
                    "The %s '%s' exists already, at snapshot %s. Replace or drop it, or choose"
                        + " another name.",
                    existing.kind(), name, existing.snapshotId()));
          }
          return build(base, null);
        });
  }

  /** Creates the ref unless it exists, and returns its snapshot. */
  public Snapshot createIfMissing() {
    return commit((base, existing) -> existing == null ? build(base, null) : existing);
  }

  /**
   * Moves an existing ref and returns its snapshot. Retention settings that are not given here
   * stay.
   */
  public Snapshot replace() {
    return commit(
        (base, existing) -> {
          base.history().ref(name);
          return build(base, existing);
        });
  }

  /** Creates the ref or moves the existing one, and returns its snapshot. */
  public Snapshot createOrReplace() {
    return commit(this::build);
  }

  private NewRef keep(String field, long value) {
    if (!isBranch && !field.equals(StoredRef.MAX_REF_AGE)) {
      throw refusal("A tag keeps one snapshot, so it has no '" + field + "'. Create a branch.");
    } else if (value <= 0) {
      throw refusal("'" + field + "' of '" + name + "' is " + value + ". It must be above zero.");
    }
    retention.put(field, value);
    return this;
  }

  private StoredRef build(TableMetadata base, @Nullable StoredRef existing) {
    StoredSnapshot target =
        snapshotId == null ? base.history().current() : base.history().snapshot(snapshotId);
    if (target == null) {
      throw new InvalidInputException(
          "The table has no current snapshot for '"
              + name
              + "' to point at. Write to it first"
              + (isBranch ? ": a write to a new branch creates that branch." : "."));
    }
    return (existing == null ? StoredRef.of(target.id(), isBranch) : existing.movedTo(target.id()))
        .keeping(retention);
  }

  private Snapshot commit(RefChange.Rule rule) {
    handle.explain(() -> RefNames.checkNew(name, isBranch));
    RefChange.Outcome outcome =
        RefChange.commit(
            handle,
            name,
            (base, existing) -> {
              RefNames.checkKind(name, existing, isBranch);
              return rule.apply(base, existing);
            });
    return Snapshot.of(outcome.history().ref(name), outcome.history());
  }

  private ThawException refusal(String message) {
    return new InvalidInputException(message).inTable(handle.name());
  }
}
