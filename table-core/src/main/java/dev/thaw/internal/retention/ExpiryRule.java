package dev.thaw.internal.retention;

import dev.thaw.internal.metadata.TableMetadata;

/** Decides what remains of a history. It is asked again on every attempt to commit. */
public interface ExpiryRule {
  Survivors applyTo(TableMetadata base, long nowMillis);
}
