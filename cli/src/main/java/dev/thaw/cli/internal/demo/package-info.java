/**
 * {@code thaw demo}, which streams generated orders into a table and checks the changelog that
 * comes out. Start with {@code Demo}.
 */
package dev.thaw.cli.internal.demo;
