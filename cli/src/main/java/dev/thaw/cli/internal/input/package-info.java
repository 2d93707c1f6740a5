/**
 * Reads files for {@code thaw sql} and {@code thaw load}, and refuses what it cannot read exactly.
 * This package lists and opens the files. Start in the sub-package {@code sql} or {@code load},
 * which use {@code order}, {@code format} and {@code value}.
 */
package dev.thaw.cli.internal.input;
