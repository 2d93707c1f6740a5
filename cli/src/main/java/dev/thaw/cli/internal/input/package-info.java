/**
 * Reads CSV and JSON files for {@code thaw sql}, and refuses what it cannot read exactly. This
 * package lists and opens the files. Start in the sub-package {@code sql}, which uses {@code
 * order}, {@code format} and {@code value}.
 */
package dev.thaw.cli.internal.input;
