/**
 * A client of Iceberg's REST catalog protocol. Start with {@code RestMetastore}; {@code RestStore}
 * commits to one table, and {@code GuardTags} explains how it detects conflicts.
 */
package dev.thaw.internal.metastore.rest;
