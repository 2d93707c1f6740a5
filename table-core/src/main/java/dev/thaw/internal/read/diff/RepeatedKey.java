package dev.thaw.internal.read.diff;

/** A key, formatted for messages, that has more than one row in a snapshot. */
public record RepeatedKey(long snapshotId, String key) {
  /** The first sentence of an error message, without its full stop. */
  public String describe() {
    return "Snapshot " + snapshotId + " has more than one row with the key " + key;
  }
}
