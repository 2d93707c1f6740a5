package dev.thaw.internal.read.diff;

/**
 * A key that has more than one row in a snapshot.
 *
 * @param key as a message shows it
 */
public record RepeatedKey(long snapshotId, String key) {
  /** The start of a message. */
  public String describe() {
    return "Snapshot " + snapshotId + " has more than one row with the key " + key;
  }
}
