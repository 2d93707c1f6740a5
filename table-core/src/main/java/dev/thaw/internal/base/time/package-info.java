/** Parses the dates and times that users write. {@code ParsedTime} is the only class. */
package dev.thaw.internal.base.time;
