/**
 * Rewrites the SQL that Iceberg's users know, such as {@code VERSION AS OF}, into SQL that Flink
 * can parse. Start with {@code Rewriter}.
 */
package dev.thaw.cli.internal.rewrite;
