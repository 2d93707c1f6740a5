/** Writes rows to a table's data and delete files. Start with {@code files.ChangeWriter}. */
package dev.thaw.internal.write;
