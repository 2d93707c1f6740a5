package dev.thaw.row;

/**
 * A change, with the commit that made it.
 *
 * @param ordinal the index of that commit in the range that was read, from 0
 * @param snapshotId the snapshot that the commit made current, which after a rollback is an old
 *     one; -1 if another engine replaced the table with an empty one
 */
public record CommittedChange(Change change, int ordinal, long snapshotId) {}
