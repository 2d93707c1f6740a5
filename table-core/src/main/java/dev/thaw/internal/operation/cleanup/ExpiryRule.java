package dev.thaw.internal.operation.cleanup;

import dev.thaw.internal.snapshot.metadata.TableMetadata;

/** Decides what remains of a history. It is asked again on every attempt to commit. */
public interface ExpiryRule {
  RetainedHistory applyTo(TableMetadata base, long nowMillis);
}
