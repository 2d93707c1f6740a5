/**
 * The merge engines: how a key's changes combine with its row. Start with {@code MergeRules}, which
 * reads a table's properties and makes a {@code MergeFunction}.
 */
package dev.thaw.internal.write.merge;
