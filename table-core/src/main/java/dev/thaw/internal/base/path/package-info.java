/** File locations and the names of the files that Thaw writes. Start with {@code Locations}. */
package dev.thaw.internal.base.path;
