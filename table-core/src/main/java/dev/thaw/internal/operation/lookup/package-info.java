/**
 * Answers the probes of a lookup join from a key index that follows the table. Start at {@link
 * dev.thaw.internal.operation.lookup.TableLookup}.
 */
package dev.thaw.internal.operation.lookup;
