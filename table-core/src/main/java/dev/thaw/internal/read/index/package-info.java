/**
 * The key index, which says where a key's row is in a snapshot, and what it holds. Start with
 * {@code KeyIndex}. Its {@code KeyLocator} finds candidates in a {@code HashDirectory}, and reads
 * them from each data file's {@code Segment} on local disk or, failing that, from the file itself.
 */
package dev.thaw.internal.read.index;
