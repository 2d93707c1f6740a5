/**
 * Retries of calls to storage and catalogs, and the error when one fails. Start with {@code
 * Retries}.
 */
package dev.thaw.internal.base.retry;
