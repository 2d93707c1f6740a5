/**
 * Iceberg's table format: metadata, manifests, and the commits that change them. Start with {@code
 * store.TableHandle}, which is an open table, and then {@code commit.CommitLoop}.
 */
package dev.thaw.internal.snapshot;
