/**
 * An open table, and where its current metadata is kept. Start with {@link TableHandle}. Each
 * catalog gives it a {@link MetadataStore}; the file-system catalog's is {@link FolderStore}.
 */
package dev.thaw.internal.snapshot.store;
