package dev.thaw.cli.internal.input.format;

import java.io.Serializable;
import org.apache.flink.table.types.logical.RowType;

/**
 * What to read from a file.
 *
 * @param columns a subset of the files' columns, in any order
 * @param needsOldRows false if an update's new row is enough, as it is for a copy by key
 */
public record ReadRequest(RowType columns, boolean needsOldRows) implements Serializable {}
