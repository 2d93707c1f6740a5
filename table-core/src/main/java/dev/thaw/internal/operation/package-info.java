/**
 * What users and jobs do to a table: ingest, stream, look up, edit, alter, compact, clean up,
 * describe, count rows, and change its refs. Each has its own package, whose description names the
 * class to read first.
 */
package dev.thaw.internal.operation;
