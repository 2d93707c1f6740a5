/**
 * Sorts the keys of a WITH clause or hint into connector options, read and write options, and table
 * properties, and refuses misspelt ones. Start with {@code TableOptions}.
 */
package dev.thaw.flink.sql.internal.option;
