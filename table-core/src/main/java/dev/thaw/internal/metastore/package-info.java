/**
 * Services that map table names to their current metadata, with one sub-package for each kind.
 * Start with {@code Metastore}. {@code type.CatalogType} lists the kinds and says how to add one.
 */
package dev.thaw.internal.metastore;
