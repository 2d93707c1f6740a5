/**
 * The failures that Thaw reports, all unchecked. Start with {@link ThawException}; its subclasses
 * tell a caller whether to correct the input, try again or restore a file.
 */
package dev.thaw.error;
