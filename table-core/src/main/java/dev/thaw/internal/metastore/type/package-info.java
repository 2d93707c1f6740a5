/**
 * Chooses the kind of catalog from its options, and checks their names. {@code CatalogType} is the
 * only class.
 */
package dev.thaw.internal.metastore.type;
