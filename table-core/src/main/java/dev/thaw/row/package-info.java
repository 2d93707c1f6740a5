/** The rows and changes that the Java API reads and writes. Start with {@link Row}. */
package dev.thaw.row;
