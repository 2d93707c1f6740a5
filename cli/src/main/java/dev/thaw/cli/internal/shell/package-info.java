/** The interactive shell of {@code thaw sql}, built on JLine. Start with {@code Shell}. */
package dev.thaw.cli.internal.shell;
