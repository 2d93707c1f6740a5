/**
 * Compaction: rewrites data files and converts equality deletes to position deletes, without
 * changing any row. Each is a plan, tasks that can run in any process, and a commit. Start with
 * {@link Compactor}.
 */
package dev.thaw.internal.operation.compact;
