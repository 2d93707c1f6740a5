/**
 * Catalogs, which list, create and open tables. Start with {@link dev.thaw.catalog.Catalog}; a
 * {@link dev.thaw.catalog.TableLoader} opens a table in another process.
 */
package dev.thaw.catalog;
