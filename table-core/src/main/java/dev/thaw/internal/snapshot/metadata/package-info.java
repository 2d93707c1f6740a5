/**
 * The content of a table's metadata file as immutable values, and its JSON form. Start with {@link
 * TableMetadata}, which holds the schemas and specs in a {@link Layout} and the snapshots and refs
 * in a {@link History}.
 */
package dev.thaw.internal.snapshot.metadata;
