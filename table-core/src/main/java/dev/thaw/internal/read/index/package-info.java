/**
 * Keeps a reader's rows by key on local disk, so that a small upsert can be read without searching
 * the table. Start with {@code RowCache}.
 */
package dev.thaw.internal.read.index;
