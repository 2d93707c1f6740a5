/**
 * The SQL tokenizer that Thaw's statement parsers and rewriters share. Start with {@link
 * dev.thaw.flink.sql.internal.syntax.Tokens}, the cursor that they all use.
 */
package dev.thaw.flink.sql.internal.syntax;
