/** Retries of calls to storage and catalogs. {@code Retries} is the only class. */
package dev.thaw.internal.base.retry;
