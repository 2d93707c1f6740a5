package dev.thaw.flink.sql.internal.procedure;

import dev.thaw.catalog.Catalog;

/** Finds the tables that procedures' arguments name. */
public record Tables(Catalog catalog) {}
