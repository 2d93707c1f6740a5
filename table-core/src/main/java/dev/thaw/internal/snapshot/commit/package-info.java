/**
 * Commits changes to a table, with retries when writers race. Start with {@link CommitLoop}, which
 * applies a {@link MetadataChange}. A change that adds or removes files uses {@link
 * SnapshotProducer}.
 */
package dev.thaw.internal.snapshot.commit;
