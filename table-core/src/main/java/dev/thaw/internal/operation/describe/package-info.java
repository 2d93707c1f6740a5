/**
 * Summarizes a table for an operator: its columns, the health of its files, and the lag of its
 * consumers. {@link dev.thaw.internal.operation.describe.TableDescription} reads only metadata for
 * this.
 */
package dev.thaw.internal.operation.describe;
